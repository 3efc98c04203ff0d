"""Torch exports of a user's kernel, with torch and the driver stood in for."""

import ast
import builtins
import ctypes
import inspect
import shutil
import struct
from collections import namedtuple
from pathlib import Path
from unittest import mock

import fake_torch as torch
import pytest
from jobs import CASE_JOBS
from torch_rig import built_driver, imported, set_callback

HERE = Path(__file__).parent
STAGES = HERE / "fixtures" / "stages.toml"
TORCH = ["--format", "torch", "--name", "function"]

# Of the kernels' parameters.
LAYOUTS = {"spread": "QQQQiqH", "gather": "QQQh?", "add_bias": "QQQii", "fir": "QQi"}
Launch = namedtuple("Launch", "grid block shared stream is_cooperative arguments")
ON_LAUNCH = ctypes.CFUNCTYPE(
    ctypes.c_int,
    ctypes.c_char_p,
    ctypes.POINTER(ctypes.c_uint),
    ctypes.c_size_t,
    ctypes.c_int,
    ctypes.POINTER(ctypes.c_void_p),
)


def floats(*shape, **traits):
    return torch.Tensor(*shape, dtype=torch.float32, **traits)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return built_driver(tmp_path_factory.getbasetemp())


@pytest.fixture
def launches(driver):
    seen = []

    @ON_LAUNCH
    def on_launch(name, sizes, stream, is_cooperative, addresses):
        (layout,) = [layout for kernel, layout in LAYOUTS.items() if kernel in name.decode()]
        arguments = [
            struct.unpack(code, ctypes.string_at(addresses[i], struct.calcsize(code)))[0]
            for i, code in enumerate(layout)
        ]
        seen.append(Launch(sizes[:3], sizes[3:6], sizes[6], stream, is_cooperative, arguments))
        return 0

    set_callback(driver, "on_own_launch", on_launch)
    yield seen
    set_callback(driver, "on_own_launch", None)
    assert driver.is_thread_as_it_was()


@pytest.fixture(scope="module")
def files(module_box):
    module_box.rule(block=128, factor=0.5)
    module_box.run("tune", STAGES)
    module_box.run("export", STAGES, *TORCH, "-o", "stages.py")
    for name in ("shape_axes", "constant_filled"):
        job = CASE_JOBS / f"{name}.toml"
        module_box.run("export", job, *TORCH, "--config", "default", "-o", f"{name}.py")
    return module_box.folder


@pytest.fixture
def stages(files, driver):
    names = imported(files / "stages.py", driver)
    names["function_set_weights"](floats(8))
    return names["function"]


@pytest.fixture
def add_bias(files, driver):
    return imported(files / "shape_axes.py", driver)["function"]


def test_a_call_allocates_and_launches_as_the_job_says(stages, launches):
    assert str(inspect.signature(stages)) == "(x, scale, flip, out=None, *, R=None, cols=None)"
    x = floats(8, 512)
    y = stages(x, 1.5, True)
    partial, tickets = torch.allocated[-2:]
    assert (y.shape, y.dtype, y.version) == ((512, 8), torch.float32, 1)
    assert [(each.nbytes, each.is_zeroed) for each in (partial, tickets)] == [
        (160, False),
        (32, True),
    ]
    first = [x.address, 0, partial.address, tickets.address, 8, 512, 0x3FC0]
    second = [partial.address, partial.address, y.address, 40, True]
    assert launches == [
        ([40, 1, 1], [32, 2, 1], 0, torch.STREAMS[0], 1, first),
        ([8, 2, 1], [128, 1, 1], 51200, torch.STREAMS[0], 0, second),
    ]


def test_a_shape_that_the_winner_does_not_suit_falls_back(stages, launches):
    out = floats(21)
    assert stages(floats(21), 1.5, False, out, cols=7) is out
    assert [launch.grid for launch in launches] == [[10, 1, 1], [3, 1, 1]]


def test_axes_come_from_lengths_before_shapes(add_bias, launches):
    assert add_bias(floats(4, 6), floats(8)).shape == (3, 8)
    assert add_bias(floats(2, 5, 8), floats(8)).shape == (10, 8)
    assert add_bias(floats(0, 8), floats(8)).shape == (0, 8)
    assert [launch.arguments[3:] for launch in launches] == [[3, 8], [10, 8]]


def test_wrong_arguments_are_refused_by_name(stages, launches):
    stages(floats(8, 512), 1.5, True)  # No wrong call may pass for a repeat of this one.
    for error, cause, wrong in [
        (TypeError, "x must be a tensor", {"x": None}),
        (TypeError, "x is .*float16", {"x": torch.Tensor(8, 512)}),
        (TypeError, "scale must be a Python float", {"scale": "1"}),
        (TypeError, "flip must be a Python int", {"flip": 0.5}),
        (ValueError, "scale is out of range", {"scale": 1e39}),
        (ValueError, "do not tell R", {"x": floats(4096)}),
        (ValueError, "R must be a whole number", {"R": -1}),
        (ValueError, "x must have 1536 elements, not 4096", {"R": 3}),
        (ValueError, "out must have 4096 elements, not 5", {"out": floats(5)}),
        (ValueError, "out must be on 0, not 1", {"out": floats(4096, device=1)}),
        (ValueError, "x must be on a CUDA device", {"x": floats(8, 512, device=-1)}),
        (ValueError, "x must be contiguous", {"x": floats(8, 512, contiguous=False)}),
        (ValueError, "x needs a gradient", {"x": floats(8, 512, requires_grad=True)}),
        (ValueError, "x is not aligned", {"x": floats(8, 512, offset=4)}),
        (ValueError, "cannot launch at R = 1, cols = 16777216", {"x": floats(1, 2**24)}),
    ]:
        with pytest.raises(error, match=f"^function: .*{cause}"):
            stages(**{"x": floats(8, 512), "scale": 1.5, "flip": True} | wrong)
    assert len(launches) == 2


def test_a_constant_must_be_set_on_each_device(files, driver, launches):
    names = imported(files / "constant_filled.py", driver)
    fir, set_weights = names["function"], names["function_set_weights"]
    weights = floats(8, device=1)
    set_weights(weights)
    copy = (ctypes.c_size_t * 4).in_dll(driver, "last_copy")
    assert copy[1:] == [weights.address, 32, torch.STREAMS[1]]
    assert fir(floats(108, device=1)).shape == (100,)
    with pytest.raises(RuntimeError, match="call function_set_weights first, on device 0"):
        fir(floats(108))
    with pytest.raises(ValueError, match="weights must have 8 elements, not 9"):
        set_weights(floats(9))
    assert len(launches) == 1
    again = imported(files / "constant_filled.py", driver)
    assert again["_OP"].custom_op.plain is not names["_OP"].custom_op.plain


def test_a_newer_gpu_gets_the_ptx_and_an_older_one_an_error(files, add_bias, driver, launches):
    ptx_loaded = ctypes.c_int.in_dll(driver, "ptx_loaded")
    before = ptx_loaded.value
    add_bias(floats(4, 8, device=1), floats(8, device=1))
    assert ptx_loaded.value == before
    add_bias(floats(4, 8), floats(8))
    assert (ptx_loaded.value, len(launches)) == (before + 1, 2)
    with pytest.raises(RuntimeError, match="built for sm_90, and not for sm_80"):
        imported(files / "stages.py", driver)["function_set_weights"](floats(8, device=1))


@pytest.mark.parametrize("rule", ["arch < 90", "arch < 90 or rows % 2 == 0"])
def test_a_constraint_sees_the_architecture_of_the_call(box, driver, launches, rule):
    for file in CASE_JOBS.glob("shape*"):
        shutil.copy(file, box.folder)
    job = box.folder / "shape_axes.toml"
    job.write_text(f'constraints = ["{rule}"]\n{job.read_text()}')
    box.run("export", job, *TORCH, "--config", "default", "-o", "ruled.py")
    add_bias = imported(box.folder / "ruled.py", driver)["function"]
    add_bias(floats(3, 8, device=1), floats(8, device=1))
    with pytest.raises(ValueError, match="no config of this export suits"):
        add_bias(floats(3, 8), floats(8))
    assert len(launches) == 1


def test_a_traced_call_goes_through_the_custom_op(add_bias, launches):
    with mock.patch.object(torch.compiler, "is_dynamo_compiling", lambda: True):
        out = add_bias(floats(4, 8), floats(8))
    assert (out.shape, out.version) == ((4, 8), 1)
    assert [launch.arguments[2:] for launch in launches] == [[out.address, 4, 8]]


def test_no_function_may_hide_a_name_that_only_this_runtime_uses(files, box):
    def needed(text):
        tree = ast.parse(text)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        modules = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
        return used & set(dir(builtins)) | modules

    built_in = needed(box.run("export", *TORCH, "--config", "default"))
    for name in sorted(needed((files / "stages.py").read_text()) - built_in | {"cdiv"}):
        flags = ["--format", "torch", "--config", "default", "--name", name]
        assert "cannot name" in box.error("export", CASE_JOBS / "shape_axes.toml", *flags)


def test_the_same_results_give_the_same_bytes(files, module_box):
    assert module_box.run("export", STAGES, *TORCH) == (files / "stages.py").read_text()
