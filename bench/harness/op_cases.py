"""The ops that bench/ops.py races, and how their results are checked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from .operands import TORCH_DTYPES
from .tool import Json

ROWS = 5

# Takes an op's inputs, and returns its result unless that is written in place.
Function = Callable[..., Any]


@dataclass(frozen=True)
class Op:
    title: str
    flags: tuple[str, ...]
    dtype: str
    sizes: tuple[int, ...]
    eager: Function
    inputs: tuple[str, ...]
    parameters: str  # Of the exported function. Without `out`, the last input is written.
    tolerance: float  # A share of the true value, or of the results' RMS if that is larger.
    leading_shape: tuple[int, ...] = ()
    is_reduction: bool = False

    def random_inputs(self, n: int) -> list[Any]:
        # Around zero, a sum would cancel and leave no scale for its error.
        mean = 1 if self.is_reduction else 0
        shape, kind = (*self.leading_shape, n), TORCH_DTYPES[self.dtype]
        return [torch.empty(shape, dtype=kind, device="cuda").normal_(mean) for _ in self.inputs]

    def moved_bytes(self, n: int) -> int:
        read = len(self.inputs) * math.prod(self.leading_shape) * n
        return (read + (1 if self.is_reduction else n)) * int(TORCH_DTYPES[self.dtype].itemsize)

    def error(self, result: Any, truth: Any) -> Json:
        """The RMS and the worst error, as shares of the results' RMS. Raises for a wrong result."""
        if result.shape != truth.shape or result.dtype != TORCH_DTYPES[self.dtype]:
            raise RuntimeError(f"its output is {result.dtype} of shape {tuple(result.shape)}")
        errors, scale = (result.double() - truth).abs(), truth.square().mean().sqrt()
        found = {
            "rms": float(errors.square().mean().sqrt() / scale),
            "worst": float(errors.max() / scale),
        }
        if not (errors <= self.tolerance * truth.abs().maximum(scale)).all():
            raise RuntimeError(f"its output is wrong: {found}")
        return found


def result_of(function: Function, inputs: Sequence[Any]) -> Any:
    result = function(*inputs)
    return inputs[-1] if result is None else result


def accumulate(a: Any, b: Any, c: Any) -> None:
    c += a + b


def sum_rows(rows: Any) -> Any:
    return torch.sum(rows, 0)


def gate(g: Any, u: Any) -> Any:
    return torch.nn.functional.silu(g) * u


def sum_all(x: Any) -> Any:
    return torch.sum(x)


OPS = {
    "fused": Op(
        title="`c += a + b`",
        flags=("--expr", "c += a + b"),
        dtype="f32",
        sizes=(10**6, 2**26),
        eager=accumulate,
        inputs=("a", "b", "c"),
        parameters="const T* a, const T* b, T* c, size_t n",
        tolerance=1e-6,
    ),
    "rows": Op(
        title=f"Sum of {ROWS} rows",
        flags=("--op", "sum_rows", "--rows", str(ROWS)),
        dtype="f16",
        sizes=(5 * 10**4, 10**6, 10**7),
        eager=sum_rows,
        inputs=("rows",),
        parameters="const T* rows, int k, T* out, size_t n",
        tolerance=2**-10,
        leading_shape=(ROWS,),
    ),
    "silu": Op(
        title="`out = silu(g) * u`",
        flags=("--expr", "out = silu(g) * u"),
        dtype="bf16",
        sizes=(2**20, 2**26),
        eager=gate,
        inputs=("g", "u"),
        parameters="const T* g, const T* u, T* out, size_t n",
        tolerance=2**-6,  # Eager torch rounds twice.
    ),
    "sum": Op(
        title="`sum`",
        flags=("--op", "sum"),
        dtype="f32",
        sizes=(52_428_800,),
        eager=sum_all,
        inputs=("x",),
        parameters="const T* x, T* out, size_t n, void* workspace",
        tolerance=1e-5,
        is_reduction=True,
    ),
}
