"""Builds CUDA sources into shared libraries, and calls them."""

import ctypes
from collections.abc import Callable, Mapping
from pathlib import Path

from .tool import BENCH, run

C_TYPES = {"f16": "__half", "bf16": "__nv_bfloat16", "f32": "float"}
# T is the element type. A stream follows.
ADD_PARAMETERS = "const T* a, const T* b, T* c, size_t n"

Launch = Callable[[], object]


def parameter_names(parameters: str) -> list[str]:
    return [parameter.split()[-1] for parameter in parameters.split(",")]


class Library:
    """Its functions take pointers and sizes, and return a cudaError_t."""

    def __init__(self, path: Path) -> None:
        self.handle = ctypes.CDLL(str(path))

    def bind(self, name: str, *arguments: int) -> Launch:
        function = getattr(self.handle, name)
        words = [ctypes.c_uint64(argument) for argument in arguments]

        def call() -> None:
            if error := function(*words):
                raise RuntimeError(f"{name} returned CUDA error {error}")

        return call

    def call(self, name: str, *arguments: int) -> None:
        self.bind(name, *arguments)()

    def workspace_bytes(self, name: str, n: int) -> int:
        return int(getattr(self.handle, f"{name}_workspace_bytes")(ctypes.c_uint64(n)))


def cub_version(library: Library) -> str:
    version = library.handle.cub_version()
    return f"{version // 100000}.{version // 100 % 1000}.{version % 100}"


class Builder:
    """Its methods may run in several threads at once."""

    def __init__(self, folder: Path, arch: int) -> None:
        self._folder = folder
        self._arch = arch

    def _build(self, source: Path) -> Library:
        target = self._folder / f"{source.stem}.so"
        # Unique symbols would be shared between libraries, each of which has its own CUDA runtime.
        shared = ["-shared", "-Xcompiler", "-fPIC,-fno-gnu-unique"]
        run("nvcc", "-std=c++17", "-O3", f"-arch=sm_{self._arch}", *shared, source, "-o", target)
        return Library(target)

    def helper(self, name: str) -> Library:
        return self._build(BENCH / "cuda" / f"{name}.cu")

    def exports(
        self, dtype: str, headers: Mapping[str, str], parameters: str = ADD_PARAMETERS
    ) -> Library:
        """Each header, keyed by its --name, becomes a C function of that name."""
        declared = parameters.replace("T*", f"{C_TYPES[dtype]}*")
        passed = parameter_names(parameters)
        lines = []
        for name, text in headers.items():
            (self._folder / f"{name}.cuh").write_text(text)
            lines += [
                f'#include "{name}.cuh"',
                f'extern "C" int {name}({declared}, cudaStream_t stream) {{',
                f"  return vectune::{name}({', '.join(passed)}, stream);",
                "}",
            ]
            if "workspace" in passed:
                sizer = f"{name}_workspace_bytes"
                lines += [f'extern "C" int {sizer}(size_t n) {{ return vectune::{sizer}(n); }}']
        source = self._folder / f"{next(iter(headers))}.cu"
        source.write_text("\n".join(lines) + "\n")
        return self._build(source)
