"""Lets the package take CPU tensors.

The kernels are compiled, and launched on a driver that runs nothing. torch then computes the
expression in their place, on the memory that the launch was given. So this tests which tensor goes
where, and not the kernels.
"""

import ctypes
import importlib
import re
import sys

import torch
import vectune
from toolkit import nvrtc_library
from torch_rig import built_driver, set_callback

FUNCTIONS = {name: getattr(torch, name) for name in ("abs", "exp", "rsqrt", "sqrt")}
FUNCTIONS["silu"] = torch.nn.functional.silu
for name in ("sum", "mean", "amax"):
    FUNCTIONS[name] = lambda x, name=name: getattr(x, name)(-1, keepdim=True)

launched = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 0)


def for_cpu(source, driver):
    for old, new in [
        ("not tensor.is_cuda", "False"),
        (".get_device()", ".get_device() * 0"),
        ("torch._C._cuda_getCurrentRawStream(self.device)", "0"),
        ("torch.cuda.is_current_stream_capturing()", "False"),
        ("torch.version.cuda", repr(nvrtc_library()._name.rpartition(".")[2])),
        ("torch._C._cuda_getDevice()", "0"),
        ("torch.cuda.device(self.device)", "torch.device('cpu')"),
        ("_empty_strided_cuda", "_empty_strided_cpu"),
        ("libcuda.so.1", driver._name),
    ]:
        source = source.replace(old, new)
    return source


def computing(runtime, text):
    text = re.sub(r"\[.*?\]", "", text)
    text = re.sub(r"\((\w+) < (\S+) \? \2 : \1\)", r"\1.clamp(min=\2)", text)
    make_plan = runtime.plan

    def plan(views, scalars):
        made, layouts = make_plan(views, scalars), [(v.shape, v.stride()) for v in views]
        launch = made.run

        def run(tensors, scalars):
            launch(tensors, scalars)
            # No tracer sees a launch.
            with torch._C._DisableTorchDispatch(), torch._C._DisableFuncTorch():
                with torch._C._ExcludeDispatchKeyGuard(
                    torch._C.DispatchKeySet(torch._C.DispatchKey.PreDispatch)
                ):
                    compute(tensors, scalars)

        def compute(tensors, scalars):
            arrays = [t.as_strided(*layout) for t, layout in zip(tensors, layouts, strict=True)]
            arrays = dict(zip(runtime.names, arrays, strict=True))
            given = {name: array.double() for name, array in arrays.items()}
            found = given | dict(zip(runtime.scalars, scalars, strict=True))
            copies = {name: array.clone() for name, array in given.items()}
            found |= copies
            exec(text, dict(FUNCTIONS), found)
            if "out" in found:
                found["out"] = found.get("y", found["out"])
            for name, array in arrays.items():
                if not torch.equal(found[name].nan_to_num(), given[name].nan_to_num()):
                    array.data.copy_(found[name])

        made.run = run
        return made

    runtime.plan = plan


def install(folder):
    driver = built_driver(folder)
    set_callback(driver, "on_launch", launched)
    torch.cuda.synchronize = lambda device=None: None
    (package,) = vectune.__path__
    for name in ("_calls", "_op", "_route"):
        with open(f"{package}/{name}.py") as file:
            (folder / f"{name}.py").write_text(for_cpu(file.read(), driver))
    vectune.__path__.insert(0, str(folder))
    assert "vectune._op" not in sys.modules

    exports = importlib.import_module("vectune._exports")
    run, initialize = exports.run, exports.Export.__init__

    def initialized(self, kernel, title):
        initialize(self, kernel, title)
        computing(self.runtime, kernel.flags[0].removeprefix("--expr="))

    exports.run = lambda *given: {"source": for_cpu(run(*given)["source"], driver)}
    exports.Export.__init__ = initialized
