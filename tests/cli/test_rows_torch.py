"""Torch exports of row-wise ops."""

import inspect
import struct

import fake_torch as torch
import pytest
from fake_torch import Tensor

HELD = "keep=registers,threads=64,dependent=early"


@pytest.fixture
def rmsnorm(load):
    return load("--op", "rmsnorm", "-n", "1x1024", config=HELD)


def assert_argument(function, gpu, layout, *values):
    """The last launch got these bytes, and the kernels take as many."""
    assert gpu.launches[-1].argument == struct.pack(layout, *values)
    op = function.__globals__["_OP"]
    (turns,) = op.turns.values()
    name = turns[0].source.decode().split("(const ")[1].split()[0]
    check = f"static_assert(sizeof({name}) == {struct.calcsize(layout)});"
    assert function.__globals__["_compile"](op.source + check.encode(), 90)


def test_leading_dimensions_count_the_rows(rmsnorm, gpu):
    assert str(inspect.signature(rmsnorm)) == "(x, w, eps, out=None)"
    gpu.argument_bytes = 72
    x, w = Tensor(2, 3, 1024), Tensor(1024)
    y = rmsnorm(x, w, 0.5)
    assert (y.shape, y.dtype, y.version) == (x.shape, x.dtype, 1)
    words = [x.address, 1024, w.address, 0, y.address, 1024, 6, 1024]
    assert_argument(rmsnorm, gpu, "8Qf4x", *words, 0.5)
    (launch,) = gpu.launches
    assert (launch.grid, launch.block, launch.starts_early) == (6, 64, 1)


def test_an_older_gpu_does_not_start_early(rmsnorm, gpu):
    rmsnorm(Tensor(5, 1024, device=1), Tensor(1024, device=1), 1)
    assert (gpu.launches[0].device, gpu.launches[0].starts_early) == (1, 0)


@pytest.mark.parametrize(
    ("cols", "traits", "grid"),
    [
        (2048, {}, 17),
        (512, {}, 3),
        (1024, {"offset": 2}, 17),
        (1024, {"stride": (1028, 1)}, 17),
        (7, {}, 3),
    ],
)
def test_another_width_or_alignment_gets_a_general_kernel(rmsnorm, gpu, cols, traits, grid):
    rmsnorm(Tensor(17, cols, **traits), Tensor(cols), 1)
    assert [(each.grid, each.block) for each in gpu.launches] == [(grid, 256)]


def test_padding_is_reserved_by_the_launch(load, gpu):
    silu_mul = load("--op", "silu_mul", "-n", "1x64", config="pad_kib=36")
    gpu.argument_bytes = 64
    silu_mul(Tensor(8, 64), Tensor(8, 64))
    assert gpu.launches[0].shared == 36 * 1024


def test_the_halves_of_one_array_need_no_copy(load, gpu):
    silu_mul = load("--op", "silu_mul", "-n", "1x64")
    both, gpu.argument_bytes = Tensor(8, 128), 64
    g, u = (Tensor(8, 64, at=both, offset=offset, stride=(128, 1)) for offset in (0, 128))
    assert silu_mul(g, u, out=g) is g
    words = [g.address, 128, u.address, 128, g.address, 128, 8, 64]
    assert_argument(silu_mul, gpu, "8Q", *words)
    with pytest.raises(ValueError, match="out overlaps g"):
        silu_mul(g, u, out=Tensor(8, 64, at=both, offset=64, stride=(128, 1)))


def test_each_output_has_its_own_shape_and_dtype(load, gpu):
    quantize = load("--op", "rmsnorm_fp8", "-n", "1x64")
    q, s = quantize(Tensor(2, 3, 64), Tensor(64), 1e-6)
    assert (q.shape, q.dtype) == ((2, 3, 64), torch.float8_e4m3fn)
    assert (s.shape, s.dtype) == ((2, 3, 1), torch.float32)
    assert quantize(Tensor(6, 64), Tensor(64), 1e-6, s=Tensor(6, dtype=torch.float32))[1].shape == (
        6,
    )


def test_a_flat_op_with_two_dtypes_takes_any_shape(load, gpu):
    step = load("--expr", "p -= lr * g", "--scalar", "lr", "--dtype", "f32", "--types", "g=bf16")
    g, p = Tensor(3, 1001, dtype=torch.bfloat16), Tensor(3, 1001, dtype=torch.float32)
    gpu.argument_bytes = 56
    assert step(g, 0.25, p) is p
    assert_argument(step, gpu, "6Qf4x", g.address, 0, p.address, 0, 1, 3003, 0.25)


def test_no_rows_launch_nothing(rmsnorm, gpu):
    assert rmsnorm(Tensor(0, 1024), Tensor(1024), 1).shape == (0, 1024)
    assert gpu.launches == []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"w": Tensor(512)}, r"w must have shape \(1024,\)"),
        ({"w": Tensor(1024, dtype=torch.float32)}, "w must be"),
        ({"w": Tensor(1024, device=1)}, "w must be on 0"),
        ({"w": None}, "w must be a tensor"),
        ({"w": 1.5}, "w must be a tensor"),
        ({"eps": Tensor(1)}, "eps must be a Python float"),
        ({"x": Tensor(4, 1024, stride=(1, 4))}, "x must have no gap in a row"),
        ({"x": Tensor(2, 2, 1024, stride=(4096, 1024, 1))}, "rows evenly apart"),
        ({"x": Tensor(4, 1024, requires_grad=True)}, "x needs a gradient"),
        ({"x": Tensor(4, 1024, offset=1)}, "x is not aligned"),
        ({"out": Tensor(4, 1024, stride=(0, 1))}, "out has rows that overlap"),
    ],
)
def test_wrong_tensors_are_refused_even_after_a_right_call(rmsnorm, gpu, changes, cause):
    right = {"x": Tensor(4, 1024), "w": Tensor(1024), "eps": 1.0}
    rmsnorm(**right)
    with pytest.raises((TypeError, ValueError), match=cause):
        rmsnorm(**right | changes)
    assert len(gpu.launches) == 1
