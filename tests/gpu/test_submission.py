"""The leaderboard submissions, built by torch and run at the boards' sizes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import VECTUNE, output_of, run

torch = pytest.importorskip("torch")
pytest.importorskip("torch.utils.cpp_extension")  # Before two threads would.

FLAGS = {
    "add": ["--gpu", "h100 hbm3"],
    "sum": ["--op", "sum", "--dtype", "f32", "--target", "H100", "--config", "default"],
}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Side by side, since each takes half a minute."""
    folder = tmp_path_factory.mktemp("submissions")

    def build(op):
        path = folder / f"{op}.py"
        flags = ["--format", "gpumode", *FLAGS[op], "--db", folder / "none.db"]
        output_of(run(VECTUNE, "export", *flags, "-o", path))
        submission = {}  # runpy is not for threads.
        exec(compile(path.read_text(), path, "exec"), submission)
        return submission["custom_kernel"]

    with ThreadPoolExecutor() as pool:
        return {op: pool.submit(build, op) for op in FLAGS}


@pytest.fixture(scope="module")
def vector_add(builds):
    return builds["add"].result()


@pytest.fixture(scope="module")
def vector_sum(builds):
    return builds["sum"].result()


@pytest.mark.parametrize("size", [127, 128, 129, 256, 512, 16384])
def test_add_is_exact(vector_add, size):
    a, b = (torch.randn(size, size, dtype=torch.float16, device="cuda") for _ in range(2))
    output = torch.full_like(a, float("nan"))
    assert vector_add((a, b, output)) is output
    assert torch.equal(output, a + b)


def test_add_refuses_what_it_cannot_add(vector_add):
    a = torch.zeros(4, 4, dtype=torch.float16, device="cuda")
    for odd in [a.T, a.float(), a.cpu(), a[:2], torch._neg_view(a)]:
        for data in [(odd, a, a), (a, odd, a), (a, a, odd)]:
            with pytest.raises(RuntimeError, match="contiguous float16"):
                vector_add(data)
    for data in [None, a, (a, a), (a, a, 1)]:
        with pytest.raises(RuntimeError, match="3 tensors"):
            vector_add(data)
    with pytest.raises(RuntimeError, match="invalid argument"):
        vector_add((a[:3], a[:3], a[1:]))


def test_add_takes_a_list_of_unaligned_views(vector_add):
    a, b, output = (torch.randn(5001, dtype=torch.float16, device="cuda")[1:] for _ in range(3))
    assert torch.equal(vector_add([a, b, output]), a + b)


# The small size at the end meets what the largest left behind.
@pytest.mark.parametrize("size", [1023, 1024, 1025, 2048, 4096, 52_428_800, 1000])
def test_sum_is_near_the_f64_sum(vector_sum, size):
    torch.manual_seed(size)
    for scale, offset in [(0.1, 97.3), (10, -20), (1, 0.5)]:
        x = torch.randn(size, device="cuda") * scale + offset
        total = vector_sum((x, torch.full((1,), float("nan"), device="cuda")))
        assert (total.shape, total.dtype) == ((), torch.float32)
        assert total.item() == pytest.approx(x.double().sum().item(), rel=1e-5)


def test_sum_refuses_strided_tensors(vector_sum):
    x = torch.zeros(8, device="cuda")
    with pytest.raises(RuntimeError, match="contiguous"):
        vector_sum((x[::2], torch.zeros(1, device="cuda")))
