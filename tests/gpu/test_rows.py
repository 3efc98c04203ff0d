"""Row-wise ops: tuned, as self-tests, and under compute-sanitizer."""

import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from sanitizer import TOOL_OPTIONS, sanitized
from tools import HERE, VECTUNE, failures_in, output_of, run, trials_in

sys.path.append(str(HERE.parent))
from row_expressions import FLOATS, generated, reduces  # noqa: E402

SHAPES = {
    "rmsnorm": "16x4096,300x100",
    "add_rmsnorm": "64x5120",
    "layernorm": "3x1,1000x769",
    "softmax": "4x128256,2x2^20",
    "silu_mul": "16x14336,100x14336",
    "bias_gelu": "33x1000",
    "rmsnorm_fp8": "16x4096",
    "silu_mul_fp8": "5x14336",
}
SEEDS = range(24)
PARTS = 6  # Of the seeds, which the sanitizer takes side by side.


@pytest.mark.parametrize("op", SHAPES)
def test_no_config_that_the_search_tries_is_wrong(op, tmp_path):
    db = tmp_path / "results.db"
    flags = ["--op", op, "--dtype", "bf16", "--cache", "stream", "--shapes", SHAPES[op]]
    output_of(run(VECTUNE, "tune", *flags, "--db", db, "--no-shipped"))
    assert len(trials_in(db)) > 10 and not failures_in(db)


def self_test(seed, folder, arch):
    """The command. Its first shape has the config's width, and the others get general kernels."""
    (flags, multiple), draw = generated(seed), random.Random(seed)
    cols = multiple * draw.randint(1, max(3000 // multiple, 2))
    target = draw.choice([min(arch, 80), arch])
    if reduces(flags):
        config = f"keep={draw.choice(['registers', 'shared', 'reload'])},threads=128"
        config += f",cluster={draw.choice([1, 2, 8]) if arch >= 90 else 1}"
    else:
        config = "prefetch_kib=4,pad_kib=36"
    source, program = folder / f"test{seed}.cu", folder / f"test{seed}"
    choice = [f"--dtype={draw.choice(FLOATS)}", f"--config={config}", "-n", f"1x{cols}"]
    output_of(run(VECTUNE, "export", *flags, *choice, "--self-test", "-o", source))
    module = folder / f"test{seed}.py"
    output_of(run(VECTUNE, "export", *flags, *choice, "--format=torch", "-o", module))
    output_of(run("nvcc", "-std=c++17", f"-arch=sm_{target}", source, "-o", program))
    return [program, f"37x{cols}", f"5x{cols + multiple}", f"300x{multiple}"]


@pytest.fixture(scope="module")
def self_tests(tmp_path_factory, arch, nvcc):
    folder = tmp_path_factory.mktemp("rows")
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda seed: self_test(seed, folder, arch), SEEDS))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_expression_agrees_with_f64(self_tests, seed):
    assert output_of(run(*self_tests[seed])).endswith("PASSED\n")


@pytest.fixture(scope="module")
def reports(self_tests):
    only_ours = ["--kernel-name", "kns=vectune_"]

    def job(tool, part):
        own = self_tests[part::PARTS]
        exports = [word for test, shape, *_ in own for word in (f"{test}.py", shape[3:])]
        return [tool, *only_ours, sys.executable, HERE / "row_views.py", *exports]

    exact = os.environ | {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
    return sanitized({key: job(*key) for key in product(TOOL_OPTIONS, range(PARTS))}, exact)


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.parametrize("tool", TOOL_OPTIONS)
def test_clean_under_the_sanitizer(reports, tool, part):
    assert "PASSED" in output_of(reports[tool, part])
