"""The examples with axes, several launches and index data work straight from a checkout."""

import pytest
from jobs import EXAMPLES
from toolkit import LIBRARIES, NVCC, STRICT, run

SIZES = {
    "rmsnorm": [1000 * 1001, 16384 * 768, 2048 * 8192],
    "total": [100003, 2**25],
    "gather": [8192 * 1024 * 32000, 100001 * 64 * 100000],
}
CONFIGS = {"rmsnorm": "width=4", "total": "default", "gather": "default"}

# These calls return before they would need a GPU.
MAIN = """
#include "gather.cuh"
#include "rmsnorm.cuh"
#include "total.cuh"
cudaError_t (*total)(const float*, double*, size_t, void*, cudaStream_t) = vectune::total;
size_t (*workspace)(size_t) = vectune::total_workspace_bytes;
int main() {
  alignas(16) static float x[8];
  static int64_t index[1];
  if (vectune::rmsnorm(x, x, 1e-5f, x, 1, 7) != cudaErrorInvalidValue) return 1;
  if (vectune::gather(index, x, x, 1, 7, 1) != cudaErrorInvalidValue) return 2;
}
"""


@pytest.mark.parametrize("name", SIZES)
def test_a_dry_run_lists_each_shape(box, name):
    problems = box.json("tune", EXAMPLES / f"{name}.toml", "--dry-run")["problems"]
    assert sorted(problem["n"] for problem in problems) == SIZES[name]
    assert "warning" not in box.stderr


def test_the_exports_build_and_refuse_widths_that_their_jobs_rule_out(box):
    for name, config in CONFIGS.items():
        job = EXAMPLES / f"{name}.toml"
        box.run("export", job, "--config", config, "--name", name, "-o", f"{name}.cuh")
    (box.folder / "main.cu").write_text(MAIN)
    run(box, NVCC, *STRICT, f"-L{LIBRARIES}", "main.cu")
    run(box, "./a.out")
