"""Row-wise ops: tuned, as self-tests, and under compute-sanitizer."""

import json
import os
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_sanitizer import FOUND_ERRORS, TOOL_OPTIONS
from tools import HERE, VECTUNE, output_of, run

sys.path.append(str(HERE.parent))
from row_expressions import FLOATS, generated  # noqa: E402

SHAPES = {
    "rmsnorm": "16x4096,300x100",
    "add_rmsnorm": "64x5120",
    "layernorm": "3x1,1000x769",
    "softmax": "4x128256,2x2^20",
    "silu_mul": "16x14336",
    "bias_gelu": "33x1000",
    "rmsnorm_fp8": "16x4096",
    "silu_mul_fp8": "5x14336",
}
SEEDS = range(24)


@pytest.mark.parametrize("op", SHAPES)
def test_no_config_that_the_search_tries_is_wrong(op, tmp_path):
    db = ["--db", tmp_path / "results.db"]
    flags = ["--op", op, "--dtype", "bf16", "--cache", "stream", "--shapes", SHAPES[op]]
    output_of(run(VECTUNE, "tune", *flags, *db, "--no-shipped"))
    records = map(json.loads, output_of(run(VECTUNE, "db", "dump", *db)).splitlines())
    trials = [trial for record in records for trial in record.get("trials", [])]
    assert len(trials) > 10 and not [trial[:3] for trial in trials if trial[1] != "ok"]


def self_test(seed, folder, arch):
    """The command. Its first shape has the config's width, and the others get general kernels."""
    (flags, multiple), draw = generated(seed), random.Random(seed)
    cols = multiple * draw.randint(1, max(3000 // multiple, 2))
    target, config = draw.choice([min(arch, 80), arch]), "default"
    if any(word in flags[0] for word in ("sum(", "mean(", "amax(", "amin(")):
        config = f"keep={draw.choice(['registers', 'shared', 'reload'])},threads=128"
        config += f",cluster={draw.choice([1, 2, 8]) if arch >= 90 else 1}"
    source, program = folder / f"test{seed}.cu", folder / f"test{seed}"
    choice = [f"--dtype={draw.choice(FLOATS)}", f"--config={config}", "-n", f"1x{cols}"]
    output_of(run(VECTUNE, "export", *flags, *choice, "--self-test", "-o", source))
    module = folder / f"test{seed}.py"
    output_of(run(VECTUNE, "export", *flags, *choice, "--format=torch", "-o", module))
    output_of(run("nvcc", "-std=c++17", f"-arch=sm_{target}", source, "-o", program))
    return [program, f"37x{cols}", f"5x{cols + multiple}", f"300x{multiple}"]


@pytest.fixture(scope="module")
def self_tests(tmp_path_factory, arch):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")
    folder = tmp_path_factory.mktemp("rows")
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda seed: self_test(seed, folder, arch), SEEDS))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_expression_agrees_with_f64(self_tests, seed):
    assert output_of(run(*self_tests[seed])).endswith("PASSED\n")


@pytest.mark.parametrize("tool", TOOL_OPTIONS)
def test_clean_under_the_sanitizer(self_tests, tool):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not on the PATH")
    sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", FOUND_ERRORS]
    sanitizer += [*TOOL_OPTIONS[tool], "--kernel-name", "kns=vectune_"]
    exports = [word for test, shape, *_ in self_tests for word in (f"{test}.py", shape[3:])]
    exact = os.environ | {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
    done = run(*sanitizer, sys.executable, HERE / "row_views.py", *exports, env=exact)
    if "Device not supported" in done.stdout:
        pytest.skip("compute-sanitizer does not support this device")
    assert "PASSED" in output_of(done)
