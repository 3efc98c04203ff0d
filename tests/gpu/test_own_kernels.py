"""The examples are tuned, exported and run, and self-tests tell right exports from wrong ones."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import EXAMPLES, VECTUNE, output_of, run, transcript

TUNED = ["saxpy", "transpose", "stencil", "faulty"]

DEFAULT = ["--config", "default"]
F32 = ["--dtype", "f32"]
SIZES = ["--sizes", "1000003"]
ROWS = ["--op", "sum_rows", "--rows", "3"]
SOUND = {
    "add": ["--dtype", "f16,f32,i32", *SIZES, *DEFAULT],
    "expression": ["--expr", "m = k*m + g; p -= silu(m)", "--scalar", "k", *F32, *SIZES, *DEFAULT],
    "warm": ["--op", "axpy", *F32, "--cache", "warm", *SIZES, *DEFAULT],
    "planar": [*ROWS, *SIZES, *DEFAULT],
    "interleaved": [*ROWS, "--layout", "interleaved", *SIZES, *DEFAULT],
    "sum": ["--op", "sum", "--dtype", "f16,f32", *SIZES, *DEFAULT],
    "over_48_kib": [EXAMPLES / "stencil.toml", "--config", "threads=1024,ITEMS=16"],
}

# What is exported, an edit to it, and what the self-test must then say.
FAULTY = EXAMPLES / "faulty.toml"
WRONG = {
    "one_element": ([FAULTY, "--config", "variant=2"], None, "wrong result at c[1000002]"),
    "past_the_end": (
        [FAULTY, *DEFAULT],
        ("if (i >= n)", "if (i > n)"),
        "guard overwritten at c[1000003]",
    ),
    "too_few": (
        [FAULTY, *DEFAULT],
        ("if (i >= n)", "if (i >= n - 1)"),
        "nothing written at c[1000002]",
    ),
    "unturned": (
        [EXAMPLES / "transpose.toml", *DEFAULT],
        ("= staged[x][y]", "= staged[y][x]"),
        "wrong result at b[1]:",
    ),
}

# Shares nothing with the self-tests, and calls at sizes that were not tuned.
PROGRAM = """
#define VECTUNE_NO_SELF_TEST
#include "faulty.cuh"
#include "saxpy.cuh"
#include "stencil.cuh"
#include "transpose.cuh"

#include <vector>

template <class Right>
bool gives(cudaError_t launched, const float* result, int n, Right right) {
  std::vector<float> got(n);
  if (launched || cudaMemcpy(&got[0], result, n * sizeof(float), cudaMemcpyDefault)) return false;
  for (int i = 0; i < n; ++i) {
    if (got[i] != right(i)) return false;
  }
  return true;
}

int main() {
  for (const int side : {1, 37, 2101}) {
    const int n = side * side;
    std::vector<float> h(n + 6);
    for (int i = 0; i < n + 6; ++i) h[i] = i % 1009;
    float* x = nullptr;
    float* y = nullptr;
    if (cudaMalloc(&x, (n + 6) * sizeof(float)) || cudaMalloc(&y, n * sizeof(float))) return 1;
    if (cudaMemcpy(x, h.data(), h.size() * sizeof(float), cudaMemcpyDefault)) return 1;
    const auto turned = [&](int i) { return h[i % side * side + i / side]; };
    const auto smoothed = [&](int i) {
      const float* at = &h[i];
      return (at[0] + 6 * at[1] + 15 * at[2] + 20 * at[3] + 15 * at[4] + 6 * at[5] + at[6]) / 64;
    };
    if (!gives(vectune::faulty(x, x, y, n), y, n, [&](int i) { return 2 * h[i]; })) return 2;
    if (!gives(vectune::saxpy(x, 3, y, n), y, n, [&](int i) { return 5 * h[i]; })) return 3;
    if (!gives(vectune::transpose(x, y, n), y, n, turned)) return 4;
    if (!gives(vectune::stencil(x, y, n), y, n, smoothed)) return 5;
  }
}
"""


class Work:
    """Tunes one job at a time, while nvcc builds beside it."""

    def __init__(self, folder, arch):
        self.folder = folder
        self.arch = arch
        self.db = ["--db", folder / "own.db", "--no-shipped"]
        with ThreadPoolExecutor() as pool:
            self.builds = {name: pool.submit(self.self_test, name, SOUND[name]) for name in SOUND}
            for name, (what, edit, _) in WRONG.items():
                self.builds[name] = pool.submit(self.self_test, name, what, edit)
            self.tunings = {}
            for name in TUNED:
                job = EXAMPLES / f"{name}.toml"
                self.tunings[name] = run(VECTUNE, "tune", job, *self.db, "--json")
                self.builds[name] = pool.submit(self.self_test, name, [job, *self.db])
            self.builds["program"] = pool.submit(self.program)

    def export(self, name, what):
        return output_of(run(VECTUNE, "export", *what, "--name", name, "--self-test"))

    def build(self, name, text, *flags):
        source = self.folder / f"{name}.cu"
        source.write_text(text)
        output_of(run("nvcc", *flags, source, "-o", self.folder / name))
        return self.folder / name

    def self_test(self, name, what, edit=None):
        text = self.export(name, what)
        if edit:
            assert edit[0] in text
            text = text.replace(*edit, 1)
        flags = ["--use_fast_math"] if name in SOUND else []
        return self.build(name, text, f"-arch=sm_{self.arch}", *flags)

    def program(self):
        for name in TUNED:
            text = self.export(name, [EXAMPLES / f"{name}.toml", *self.db])
            (self.folder / f"{name}.cuh").write_text(text)
        return self.build("program", PROGRAM)

    def run(self, name):
        return run(self.builds[name].result())


@pytest.fixture(scope="module")
def work(tmp_path_factory, arch, nvcc):
    return Work(tmp_path_factory.mktemp("own"), arch)


@pytest.mark.parametrize("name", TUNED)
def test_only_the_planted_configs_fail(work, name):
    planted = {"crashed": 1, "wrong_output": 1, "compile_error": 1} if name == "faulty" else {}
    results = json.loads(output_of(work.tunings[name]))["results"]
    assert results
    for result in results:
        assert {status: count for status, count in result["failures"].items() if count} == planted
        assert result["config"].get("variant", 0) in (0, 4)


def test_the_exports_run_from_a_separate_program(work):
    output_of(work.run("program"))


@pytest.mark.parametrize("name", [*TUNED, *SOUND])
def test_a_sound_export_passes_its_self_test(work, name):
    done = work.run(name)
    assert output_of(done).endswith("GB/s\nPASSED\n")
    assert done.stderr == ""
    print(done.stdout)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_export_fails_its_self_test(work, name):
    done = work.run(name)
    assert done.returncode == 1, transcript(done)
    assert WRONG[name][2] in done.stdout


def test_a_sum_by_atomics_is_checked_only_as_an_update(tmp_path):
    (tmp_path / "total.cu").write_text("""
        __global__ void total(const int* x, float* sum, int n) {
          const int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) atomicAdd(sum, x[i] * FACTOR);
        }""")

    def tune(role):
        job = tmp_path / "total.toml"
        job.write_text(f"""
            source = "total.cu"
            kernel = "total"
            sizes = 1000
            arguments = [
              {{ name = "x", in = "n", type = "i32" }},
              {{ name = "sum", {role} = 1 }},
              {{ name = "count", value = "n" }},
            ]
            block = 256
            grid = 4
            reference = {{ config = "default" }}
            [space]
            FACTOR = [1, 2]""")
        return run(VECTUNE, "tune", job, "--db", tmp_path / "total.db", "--json")

    assert "make it inout" in tune("out").stderr
    (result,) = json.loads(output_of(tune("inout")))["results"]
    assert (result["config"], result["failures"]["wrong_output"]) == ({"FACTOR": 1}, 1)
