"""What the runtimes of built-in ops share. An export holds this after its runtime."""

import ctypes
import functools

import torch

_START_EARLY = (ctypes.c_uint64 * 9)(6, 1)  # The attribute for programmatic stream serialization.


@functools.cache
def _compile(source: bytes, arch: int, *macros: str) -> bytes:
    """A cubin, since a driver refuses the PTX of a newer NVRTC."""
    nvrtc = ctypes.CDLL(f"libnvrtc.so.{torch.version.cuda.partition('.')[0]}")
    major, minor = ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    options = [f"--gpu-architecture=sm_{arch}", "--std=c++17", "-default-device", *macros]
    if (major.value, minor.value) >= (12, 4):
        options.append("--minimal")
    if (major.value, minor.value) >= (12, 9):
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
