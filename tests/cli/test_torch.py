"""Torch exports, with the real NVRTC and with torch and the driver stood in for."""

import ast
import builtins
import ctypes
import inspect
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import fake_torch as torch
import pytest
from fake_torch import Tensor
from jobs import DTYPES, edited_templates
from torch_fixtures import TORCH

TORCH_DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.int32]
WAVE = 10 * 3


def addresses(*tensors):
    return [tensor.address for tensor in tensors]


def shapes(gpu):
    """The grid and block of the launches since the last look."""
    launches, gpu.launches = gpu.launches, []
    return [(launch.grid, launch.block) for launch in launches]


def assert_argument(function, gpu, layout, *values):
    """The last launch got these bytes, and the kernels take as many."""
    assert gpu.launches[-1].argument == struct.pack(layout, *values)
    names = function.__globals__
    check = f"static_assert(sizeof(Arrays<Op1>) == {struct.calcsize(layout)});"
    cubin = names["_compile"](
        names["_SOURCE"] + check.encode(), 90, "-DVECTUNE_OP=Op1", "-DVECTUNE_STEP=Step1"
    )
    assert f"\0vectune_{function.__name__}\0".encode() in cubin


def test_add_allocates_or_fills_its_output(load, gpu):
    add = load()
    assert str(inspect.signature(add)) == "(a, b, out=None)"
    a, b = Tensor(3, 1000), Tensor(3, 1000)
    out = add(a, b)
    assert (out.shape, out.dtype) == (a.shape, a.dtype)
    gpu.argument_bytes = 48
    assert add(a, b, out=out) is out and (a.version, out.version) == (0, 2)
    assert_argument(add, gpu, "5Q8x", *addresses(a, b, out), 3000, 0)
    assert shapes(gpu) == [(2, 256)] * 2


def test_each_dtype_has_its_kernel_compiled_once_and_only_when_needed(load, gpu):
    loaded = ctypes.c_int.in_dll(gpu.driver, "modules_loaded")
    before = loaded.value
    add = load("--dtype", ",".join(DTYPES))
    assert loaded.value == before
    for dtype in TORCH_DTYPES:
        for n in (2**20, 2**32 + 9):
            add(Tensor(n, dtype=dtype), Tensor(n, dtype=dtype))
            assert shapes(gpu) == [(-(-n * dtype.itemsize // 4096), 256)]
    assert loaded.value == before + len(DTYPES)


@pytest.mark.parametrize(("dtype", "real"), [("f16", "f4x"), ("f64", "d"), ("i32", "i4x")])
def test_a_scalar_has_the_type_that_the_dtype_computes_in(load, gpu, dtype, real):
    axpy = load("--op", "axpy", "--dtype", dtype)
    assert str(inspect.signature(axpy)) == "(x, alpha, y)"
    x, y = (Tensor(100, dtype=TORCH_DTYPES[DTYPES.index(dtype)]) for _ in range(2))
    gpu.argument_bytes = 48
    assert axpy(x, -3, y) is y
    inputs = [{"x": x, "y": y}[name].address for name in axpy.__globals__["_OP"].inputs]
    assert_argument(axpy, gpu, f"5Q{real}", *inputs, y.address, 100, 0, -3)


def test_updated_arrays_come_before_those_only_written(load):
    step = load("--expr", "u = g*g; m = beta*m + g; v = g + 1", "--scalar", "beta")
    assert str(inspect.signature(step)) == "(g, beta, m, u=None, v=None)"
    m, v = Tensor(8), Tensor(8)
    first, u, last = step(Tensor(8), 0.5, m, v=v)
    assert (first, last) == (m, v) and u not in (m, v)
    with pytest.raises(ValueError, match="overlaps"):
        step(Tensor(8), 0.5, m, v, v)


def test_an_op_with_no_input_needs_its_output(load, gpu):
    fill = load("--expr", "y = value", "--scalar", "value", "--name", "fill")
    assert str(inspect.signature(fill)) == "(value, out)"
    out = fill(1.5, Tensor(7))
    assert_argument(fill, gpu, "4Qf4x", 0, out.address, 7, 0, 1.5)
    with pytest.raises(TypeError, match="out must be a tensor"):
        fill(1.5, None)


def test_the_launch_follows_the_config_and_the_alignment(load, gpu):
    add = load(config="kernel=bulk,block=192,waves=2,resident=960,prefetch_kib=1024")
    for n, offset in [(127**2, 0), (2**28, 32), (127**2, 16), (0, 0)]:
        add(Tensor(n), Tensor(n, offset=offset))
    # Five blocks are allowed, so each takes one byte more than a sixth of the SM.
    capped = 228 * 1024 // 6 - 1024 + 1
    assert [launch.shared for launch in gpu.launches[:2]] == [capped, capped]
    assert shapes(gpu) == [(11, 192), (2 * WAVE, 192), (8, 256)]


def test_every_size_gets_the_config_that_query_gives(box, load, gpu):
    box.shipped = True
    add = load("--gpu", "h100 hbm3", config=None)
    ranges = add.__globals__["_OP"].dispatches[torch.float16][0].ranges
    assert len(ranges) > 1
    for n in (ranges[0].last_n, ranges[0].last_n + 1, ranges[-2].last_n + 1):
        add(Tensor(n), Tensor(n))
        assert shapes(gpu)[0][1] == box.query(n, "--gpu", "h100 hbm3")["config"]["block"]


def test_a_call_uses_its_tensors_device_and_stream_from_any_thread(load, gpu):
    add = load("--cache", "warm", config="dependent=early")
    with ThreadPoolExecutor(1) as thread:
        for device in (1, 0):
            thread.submit(add, Tensor(8, device=device), Tensor(8, device=device)).result()
    # Only device 0 is an sm_90.
    assert [(each.device, each.stream, each.starts_early) for each in gpu.launches] == [
        (1, torch.STREAMS[1], False),
        (0, torch.STREAMS[0], True),
    ]


def test_planar_rows(load, gpu):
    sum_rows = load("--op", "sum_rows", "--rows", 3, config="block=128")
    assert str(inspect.signature(sum_rows)) == "(rows, out=None)"
    rows = Tensor(3, 4, 1024)
    out = sum_rows(rows)
    assert out.shape == (4, 1024)
    assert_argument(sum_rows, gpu, "4Q8x", *addresses(rows, out), 4096, 0)
    sum_rows(Tensor(16, 4096))
    sum_rows(Tensor(3, 4097))
    assert shapes(gpu) == [(4, 128), (2, 256), (3, 256)]
    for wrong in [(Tensor(17, 8),), (Tensor(0, 8),), (Tensor(),), (rows, Tensor(4096))]:
        with pytest.raises(ValueError, match="must have shape"):
            sum_rows(*wrong)
    for offset in (0, rows.nbytes - 2):
        with pytest.raises(ValueError, match="out overlaps rows"):
            sum_rows(rows, Tensor(4, 1024, at=rows, offset=offset))


def test_interleaved_rows(load, gpu):
    sum_rows = load("--op", "sum_rows", "--rows", 3, "--layout", "interleaved")
    assert str(inspect.signature(sum_rows)) == "(rows, out=None, n=None)"
    rows = Tensor(2, 3, 64)
    assert [sum_rows(rows, n=n).shape for n in (None, 65, 128)] == [(128,), (65,), (128,)]
    out = sum_rows(rows, Tensor(10, 10))
    assert_argument(sum_rows, gpu, "4Q8x", *addresses(rows, out), 100, 0)
    for wrong in [{"n": 64}, {"n": 129}, {"n": -1}, {"out": Tensor(200)}, {"out": out, "n": 99}]:
        with pytest.raises(ValueError, match="groups|n must|n = 99"):
            sum_rows(rows, **wrong)
    with pytest.raises(ValueError, match=r"\(groups, 1 to 16, 64\)"):
        sum_rows(Tensor(2, 3, 32))


def test_stored_rows_get_a_workspace_of_their_size(load, gpu):
    sum_rows = load("--op", "sum_rows", "--rows", 3, "--producers", "store")
    rows, out = Tensor(3, 4096), Tensor(4096)
    sum_rows(rows, out)
    workspace = torch.allocated[-1]
    assert workspace.nbytes == rows.nbytes
    assert_argument(sum_rows, gpu, "4Q8x", *addresses(rows, out), 4096, workspace.address)
    assert shapes(gpu) == [(3 * 2, 256), (2, 256)]


def test_sum(load, gpu):
    total = load("--op", "sum", "--dtype", "f64")
    x = Tensor(2**20, dtype=torch.float64, offset=8)
    out = total(x)
    workspace = torch.allocated[-1]
    assert out.shape == () and workspace.nbytes >= 8 + 8 * 8192
    assert_argument(total, gpu, "4Q8x", *addresses(x, out), 2**20, workspace.address)
    assert [grid for grid, _ in shapes(gpu)] == [WAVE, 1]
    assert total(Tensor(0, dtype=x.dtype), Tensor(1, dtype=x.dtype)).is_zeroed
    assert shapes(gpu) == []
    with pytest.raises(ValueError, match="out must have one element"):
        total(x, Tensor(2, dtype=x.dtype))
    with pytest.raises(ValueError, match="out overlaps x"):
        total(x, Tensor(dtype=x.dtype, at=x))


def test_wrong_arguments_are_refused_by_name(load, gpu):
    triad = load("--op", "triad", "--dtype", "f16,i32")
    b = Tensor(8)
    triad(b, b, 2)  # No wrong call may pass for a repeat of this one.

    def pair(**traits):
        return {name: Tensor(8, **traits) for name in "bc"}

    for error, cause, wrong in [
        (TypeError, "c must be a tensor", {"c": None}),
        (TypeError, "out must be a tensor", {"out": 1.0}),
        (TypeError, "is .*float32.* has .*float16.*int32", pair(dtype=torch.float32)),
        (TypeError, "out must be .*float16", {"out": Tensor(8, dtype=torch.int32)}),
        (TypeError, "alpha must be a Python float", {"alpha": Tensor(1)}),
        (ValueError, "alpha needs a gradient", {"alpha": Tensor(requires_grad=True)}),
        (ValueError, "c is negated lazily", {"c": Tensor(8, is_neg=True)}),
        (TypeError, "alpha must be a Python int", pair(dtype=torch.int32) | {"alpha": 0.5}),
        (ValueError, "out of range", pair(dtype=torch.int32) | {"alpha": 2**31}),
        (ValueError, "out of range", {"alpha": 1e39}),
        (ValueError, "must be on a CUDA device", pair(device=-1)),
        (ValueError, "out must be on 0, not 1", {"out": Tensor(8, device=1)}),
        (ValueError, "out must be on 0, not", {"out": Tensor(8, device=-1)}),
        (ValueError, "must have shape", {"c": Tensor(1, 8)}),
        (ValueError, r"out must have shape \(8,\), not \(9,\)", {"out": Tensor(9)}),
        (ValueError, "c must be contiguous", {"c": Tensor(8, contiguous=False)}),
        (ValueError, "c needs a gradient", {"c": Tensor(8, requires_grad=True)}),
        (ValueError, "not aligned", {"c": Tensor(8, offset=1)}),
        (ValueError, "out overlaps b", {"out": Tensor(8, at=b, offset=14)}),
        (ValueError, "out overlaps b", {"out": Tensor(8, at=b, offset=-14)}),
    ]:
        with pytest.raises(error, match=f"^triad: .*{cause}"):
            triad(**{"b": b, "c": Tensor(8), "alpha": 2} | wrong)
    assert len(shapes(gpu)) == 1
    for offset in (-16, 0, 16):
        triad(b, b, 2, Tensor(8, at=b, offset=offset))
    assert len(gpu.launches) == 3


def test_failures_of_the_driver_and_the_compiler_are_raised(box, load, gpu):
    gpu.status = 700
    with pytest.raises(RuntimeError, match="CUDA error 700: the stand-in's error"):
        load()(Tensor(8), Tensor(8))
    broken = load("--templates", edited_templates(box.folder / "edited", "#error mistyped"))
    with pytest.raises(RuntimeError, match="(?s)sm_90.*mistyped"):
        broken(Tensor(8), Tensor(8))


def test_only_equal_exports_share_a_custom_op(load, gpu):
    adds = [load(), load(), load(config="block=128")]
    first, again, other = (add.__globals__["_OP"].custom_op.plain for add in adds)
    assert first is again and first is not other
    with mock.patch.object(torch.compiler, "is_dynamo_compiling", lambda: True):
        assert adds[2](Tensor(8), Tensor(8)).version == 1
    assert shapes(gpu) == [(1, 128)]


def test_a_scalar_may_be_a_tensor_but_a_graph_cannot_read_it_on_the_gpu(load, gpu):
    scale, x, half = load("--op", "scale"), Tensor(8), Tensor(value=0.5)
    out = scale(x, half)
    assert_argument(scale, gpu, "4Qf4x", *addresses(x, out), 8, 0, 0.5)
    assert out.version == 1
    with mock.patch.object(torch.cuda, "is_current_stream_capturing", lambda: True):
        with pytest.raises(ValueError, match="cannot read a scalar on the GPU"):
            scale(x, half)
        scale(x, Tensor(value=0.5, device=-1))


def test_an_old_torch_or_python_is_told_what_is_needed(load):
    for owner, name, old in [
        (torch, "__version__", type(torch.__version__)("2.4.1")),
        (sys, "version_info", (3, 9, 18)),
    ]:
        with mock.patch.object(owner, name, old):
            with pytest.raises(ImportError, match="Python 3.10 and torch 2.5"):
                load()


def test_a_gpu_that_nvrtc_does_not_know_gets_the_code_of_its_generation(load):
    target = load().__globals__["_target"]
    assert (target(86), target(90), target(99)) == (86, 90, 90)
    with pytest.raises(RuntimeError, match="sm_990 needs a torch built for another CUDA"):
        target(990)


def test_the_same_results_give_the_same_bytes(box):
    box.shipped = True
    text = box.run(*TORCH, "--gpu", "h100 hbm3")
    assert "H100" in text and text == box.run(*TORCH, "--gpu", "h100 hbm3")


@pytest.mark.parametrize(
    "text",
    [
        "y = out + torch",
        "None += lambda * _OP + _OP_ + __debug__",
        "len = (expr + n + self + coding)",
    ],
)
def test_any_name_can_be_an_argument(load, gpu, text):
    function = load("--expr", text)
    arguments = [Tensor(8) for _ in inspect.signature(function).parameters]
    assert function(*arguments) is arguments[-1]
    assert len(gpu.launches) == 1


def test_no_function_may_hide_a_name_that_the_runtime_uses(box):
    tree = ast.parse(box.run(*TORCH, "--config", "default"))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & set(dir(builtins))
    imported = {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    for name in sorted(used | imported | {"lambda", "None", "_OP", "a.b"}):
        assert "cannot name" in box.error(*TORCH, "--config", "default", "--name", name)


def test_a_gpu_name_stays_a_comment(box, load):
    box.script["gpus"] = [{"name": 'Acme coding: utf7 {id} """\nraise SystemExit\rexit() \\'}]
    box.tune(block=[128])
    assert load(config=None).__name__ == "add"
    assert 'Acme coding: utf7 {id} """' in (box.folder / "exported.py").read_text()


def test_an_edited_template_reaches_the_compiler_as_it_is(box, load):
    text = '// """" \\""" \\n \\x {id} µ\t\r"'
    add = load("--templates", edited_templates(box.folder / "edited", text))
    assert text.encode() in add.__globals__["_SOURCE"]
