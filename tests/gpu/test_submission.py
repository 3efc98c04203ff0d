"""The leaderboard submission, built by torch and run at the board's sizes."""

import runpy

import pytest
from tools import VECTUNE, output_of, run

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def custom_kernel(tmp_path_factory):
    path = tmp_path_factory.mktemp("submission") / "submission.py"
    flags = ["--format", "gpumode", "--gpu", "h100 hbm3", "--db", path.with_suffix(".db")]
    output_of(run(VECTUNE, "export", *flags, "-o", path))
    return runpy.run_path(str(path))["custom_kernel"]


@pytest.mark.parametrize("size", [127, 128, 129, 256, 512, 16384])
def test_sums_are_exact(custom_kernel, size):
    a, b = (torch.randn(size, size, dtype=torch.float16, device="cuda") for _ in range(2))
    output = torch.full_like(a, float("nan"))
    assert custom_kernel((a, b, output)) is output
    assert torch.equal(output, a + b)


def test_strided_tensors_are_refused(custom_kernel):
    a = torch.zeros(4, 4, dtype=torch.float16, device="cuda")
    with pytest.raises(RuntimeError, match="contiguous"):
        custom_kernel((a.T, a, a))
