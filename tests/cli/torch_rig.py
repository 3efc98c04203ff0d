"""Imports torch exports, with torch and the driver stood in for."""

import ctypes
import functools
import subprocess
import sys
from pathlib import Path
from unittest import mock

import fake_torch as torch
from toolkit import LIBRARIES, NVCC


@functools.cache
def built_driver(folder):
    driver = folder / "torch_driver.so"
    source = Path(__file__).with_name("torch_driver.cpp")
    flags = ["-shared", "-Xcompiler=-fPIC", "-cudart=none", f"-L{LIBRARIES}"]
    subprocess.run([NVCC, *flags, source, "-o", driver], check=True)
    return ctypes.CDLL(str(driver))


def set_callback(driver, name, callback):
    ctypes.c_void_p.in_dll(driver, name).value = ctypes.cast(callback, ctypes.c_void_p).value


def imported(path, driver):
    """The module's names."""
    names = {"__name__": "exported"}
    with mock.patch.dict(sys.modules, {"torch": torch}):
        exec(compile(path.read_bytes(), path.name, "exec"), names)
    names["_driver"] = lambda: driver
    return names
