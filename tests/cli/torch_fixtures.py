"""Built-in ops' torch exports, with the real NVRTC and with torch and the driver stood in for."""

import ctypes
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import fake_torch as torch
import pytest
from toolkit import nvrtc_library
from torch_rig import built_driver, imported, set_callback

TORCH = ["export", "--format", "torch"]
Launch = namedtuple("Launch", "device module grid block shared stream starts_early argument")
ON_LAUNCH = ctypes.CFUNCTYPE(*[ctypes.c_uint] * 6, ctypes.c_size_t, ctypes.c_int, ctypes.c_void_p)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """Loads NVRTC, as importing torch does, and builds the driver."""
    torch.version.cuda = f"{Path(nvrtc_library()._name).suffix[1:]}.0"
    return built_driver(tmp_path_factory.getbasetemp())


@pytest.fixture
def gpu(libraries):
    """Records launches, each with the first `argument_bytes` of its argument."""
    gpu = SimpleNamespace(driver=libraries, launches=[], argument_bytes=40, status=0)

    @ON_LAUNCH
    def on_launch(*facts):
        gpu.launches.append(Launch(*facts[:-1], ctypes.string_at(facts[-1], gpu.argument_bytes)))
        return gpu.status

    set_callback(libraries, "on_launch", on_launch)
    yield gpu
    assert libraries.is_thread_as_it_was()


@pytest.fixture
def load(box, gpu):
    """Exports and imports. Returns the public function."""

    def load(*flags, config="default"):
        box.run(*TORCH, *flags, *(["--config", config] if config else []), "-o", "exported.py")
        names = imported(box.folder / "exported.py", gpu.driver)
        return names[names["_OP"].name]

    return load
