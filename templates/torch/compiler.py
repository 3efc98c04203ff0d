"""What the runtimes of built-in ops share. An export holds this after its runtime."""

import ctypes
import functools
import threading as _threading

import torch

_START_EARLY = (ctypes.c_uint64 * 9)(6, 1)  # The attribute for programmatic stream serialization.


class _Argument(_threading.local):
    """Room for a kernel's one argument, which the driver has copied when a launch returns."""

    def __init__(self) -> None:
        room = ctypes.create_string_buffer(4096)
        self.parts = room, ctypes.byref(ctypes.c_void_p(ctypes.addressof(room)))


_ARGUMENT = _Argument()


@functools.cache
def _nvrtc() -> tuple[ctypes.CDLL, tuple[int, int]]:
    """The library and its version. Some versions of torch bring it, but do not load it."""
    generation = torch.version.cuda.partition(".")[0]
    packages = f"{torch.__path__[0]}/../nvidia"
    for folder in ["", f"{packages}/cuda_nvrtc/lib/", f"{packages}/cu{generation}/lib/"]:
        try:
            nvrtc = ctypes.CDLL(f"{folder}libnvrtc.so.{generation}")
        except OSError:
            continue
        major, minor = ctypes.c_int(), ctypes.c_int()
        nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
        if folder:  # NVRTC opens this by its bare name.
            ctypes.CDLL(f"{folder}libnvrtc-builtins.so.{major.value}.{minor.value}")
        return nvrtc, (major.value, minor.value)
    raise RuntimeError(f"cannot load libnvrtc.so.{generation}, which this torch should bring")


def _target(arch: int) -> int:
    """The newest architecture that NVRTC knows, of those whose code the GPU runs."""
    nvrtc, (major, minor) = _nvrtc()
    count = ctypes.c_int()
    nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count))
    known = (ctypes.c_int * count.value)()
    nvrtc.nvrtcGetSupportedArchs(known)
    fitting: list[int] = [each for each in known if each == arch or each == arch - arch % 10]
    if not fitting:
        raise RuntimeError(f"sm_{arch} needs a torch built for another CUDA than {major}.{minor}")
    return max(fitting)


@functools.cache
def _compile(source: bytes, arch: int, *macros: str) -> bytes:
    """A cubin, since a driver refuses the PTX of a newer NVRTC."""
    nvrtc, version = _nvrtc()
    options = [f"--gpu-architecture=sm_{_target(arch)}", "--std=c++17", "-default-device", *macros]
    if version >= (12, 4):
        options.append("--minimal")
    if version >= (12, 9):
        options.append("--no-cache")
    program = ctypes.c_void_p()

    def fetch(part: str) -> bytes:
        size = ctypes.c_size_t()
        nvrtc[f"nvrtcGet{part}Size"](program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        nvrtc[f"nvrtcGet{part}"](program, buffer)
        return buffer.raw

    if nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernel.cu", 0, None, None):
        raise MemoryError("NVRTC could not create a program")
    try:
        words = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
        if nvrtc.nvrtcCompileProgram(program, len(words), words):
            log = fetch("ProgramLog").rstrip(b"\0").decode(errors="replace")
            raise RuntimeError(f"NVRTC could not compile the kernel for sm_{arch}:\n{log}")
        return fetch("CUBIN")
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
