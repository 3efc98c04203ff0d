"""Building with the real nvcc and NVRTC."""

import ctypes
import functools
import os
import struct
import subprocess
from pathlib import Path

NVCC = os.environ["TEST_NVCC"]
# A conda toolkit keeps its libraries where nvcc does not look.
LIBRARIES = Path(NVCC).parents[1] / "lib"
STRICT = ["-std=c++17", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
LOAD_INLINE = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "--expt-relaxed-constexpr",
]


def run(box, *command):
    done = subprocess.run(command, cwd=box.folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def machine_code(cubin):
    """The instructions of each kernel."""
    (table,) = struct.unpack_from("Q", cubin, 0x28)
    size, count, names = struct.unpack_from("3H", cubin, 0x3A)
    sections = [struct.unpack_from("I20xQQ", cubin, table + i * size) for i in range(count)]
    return {
        cubin[start : start + length]
        for name, start, length in sections
        if cubin.startswith(b".text.", sections[names][1] + name)
    }


@functools.cache
def nvrtc_library():
    (library, *_) = sorted(Path(NVCC).resolve().parents[1].glob("lib*/libnvrtc.so.1[0-9]"))
    for builtins in library.parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))
    return ctypes.CDLL(str(library))


def nvrtc(source, arch=90):
    """The cubin."""
    library, program, size = nvrtc_library(), ctypes.c_void_p(), ctypes.c_size_t()

    def fetch(part):
        library[f"nvrtcGet{part}Size"](program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        library[f"nvrtcGet{part}"](program, buffer)
        return buffer.raw

    options = [b"--gpu-architecture=sm_%d" % arch, b"--std=c++17", b"-default-device"]
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"a.cu", 0, None, None)
    try:
        words = (ctypes.c_char_p * len(options))(*options)
        assert library.nvrtcCompileProgram(program, len(words), words) == 0, fetch("ProgramLog")
        return fetch("CUBIN")
    finally:
        library.nvrtcDestroyProgram(ctypes.byref(program))
