"""Contenders that are not a C function of (a, b, c, n, stream)."""

import ctypes
import functools
import itertools

import torch

from .native import Launch
from .operands import Contender, Operands
from .tool import Json
from .track import Track

PASS_SHAPES = list(itertools.product([128, 256, 512], [1, 2, 4]))

TORCH_ADD = Contender(lambda on: functools.partial(torch.add, on.a, on.b, out=on.c))


def nvrtc_kernel(track: Track, export: Json) -> Contender:
    """`export --format kernel --json`, compiled by NVRTC."""
    import cupy  # Slow to import, and only this contender needs it.

    launch = export["launch"]
    module = cupy.RawModule(code=export["source"], options=("--std=c++17",))
    kernel = module.get_function(launch["entry"])
    cuLaunchKernel = ctypes.CDLL("libcuda.so.1").cuLaunchKernel
    shape = [launch["grid"], 1, 1, launch["block"], 1, 1, launch["shared_bytes"]]

    def bind(on: Operands) -> Launch:
        values = (ctypes.c_uint64 * 4)(*on.pointers, on.n)

        def call() -> None:
            arguments = (ctypes.c_uint64 * 4)(*(ctypes.addressof(values) + 8 * i for i in range(4)))
            function, stream = ctypes.c_uint64(kernel.kernel.ptr), ctypes.c_uint64(track.stream)
            if error := cuLaunchKernel(function, *shape, stream, arguments, None):
                raise RuntimeError(f"cuLaunchKernel returned CUDA error {error}")

        return call

    return Contender(bind)


def pass_shapes(track: Track, kind: str) -> dict[str, Contender]:
    """Kernels that only `read` both inputs, or only `write` the output."""

    def bind(block: int, unroll: int, on: Operands) -> Launch:
        arrays = on.pointers[:2] if kind == "read" else on.pointers[2:]
        return track.passes.bind(
            f"{kind}_pass", *arrays, on.array_bytes, block, unroll, track.stream
        )

    return {
        f"block={block},unroll={unroll}": Contender(
            functools.partial(bind, block, unroll), adds=False
        )
        for block, unroll in PASS_SHAPES
    }


def empty_pass(track: Track) -> Contender:
    return Contender(lambda _: track.passes.bind("empty_pass", track.stream), adds=False)
