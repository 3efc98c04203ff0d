"""The row-wise ops that bench/rows.py races, and how their results are checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

from .op_cases import Function

EPS = 1e-6
HEAD = 128
LIGER_MOST_COLS = 65536
# The export's arguments. Its first result is the one that is checked.
Inputs = tuple[Any, ...]


@dataclass(frozen=True)
class RowCase:
    flags: tuple[str, ...]
    shapes: tuple[tuple[int, ...], ...]
    eager: Function
    make: Callable[..., Inputs]  # Given a shape's sides.
    liger: str = ""  # Its function.
    dtype: str = "bf16"
    tolerance: float = 2**-5  # Of the true value or the results' RMS. Eager torch rounds often.
    is_scored: bool = True  # It counts in the geometric means.

    def error(self, function: Function, inputs: Inputs) -> float:
        """The RMS error against f64, as a share of the results' RMS. Raises for a wrong result."""
        wide = [each.double() if torch.is_tensor(each) else each for each in inputs]
        truth = first_of(self.eager(*(each + 0 for each in wide)))
        copies = [each.clone() if each.is_contiguous() else each for each in tensors_of(inputs)]
        arguments = [copies.pop(0) if torch.is_tensor(each) else each for each in inputs]
        errors = (first_of(function(*arguments)).double() - truth).abs()
        scale = truth.square().mean().sqrt()
        if not (errors <= self.tolerance * truth.abs().maximum(scale)).all():
            raise RuntimeError(f"its output is wrong by up to {float(errors.max())}")
        return float(errors.square().mean().sqrt() / scale)


def tensors_of(values: Any) -> list[Any]:
    return [values] if torch.is_tensor(values) else list(filter(torch.is_tensor, values))


def first_of(results: Any) -> Any:
    return tensors_of(results)[0]


def normal(*shape: int, dtype: Any = torch.bfloat16) -> Any:
    return torch.randn(*shape, dtype=dtype, device="cuda")


def rmsnorm(x: Any, w: Any, eps: float) -> Any:
    return functional.rms_norm(x, w.shape, w, eps)


def add_rmsnorm(x: Any, r: Any, w: Any, eps: float) -> Any:
    h = x + r
    return rmsnorm(h, w, eps), h


def rmsnorm_fp8(x: Any, w: Any, eps: float) -> Any:
    is_reference = x.dtype == torch.float64
    t = rmsnorm(x, w, eps) if is_reference else rmsnorm(x, w, eps).float()
    scale = t.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 448
    return (t / scale).to(t.dtype if is_reference else torch.float8_e4m3fn), scale


def softmax(x: Any) -> Any:
    return torch.softmax(x, -1)


def silu_mul(g: Any, u: Any) -> Any:
    return functional.silu(g) * u


def bias_gelu(x: Any, b: Any) -> Any:
    return functional.gelu(x + b)


def rotary(x: Any, c: Any, s: Any) -> Any:
    heads = x.unflatten(-1, (-1, HEAD))
    first, second = heads.chunk(2, -1)
    return (heads * c[:, None] + torch.cat([-second, first], -1) * s[:, None]).flatten(-2)


def adamw(g: Any, b1: float, b2: float, lr: float, m: Any, v: Any, p: Any) -> Any:
    g = g.to(m.dtype)
    m.mul_(b1).add_((1 - b1) * g)
    v.mul_(b2).add_((1 - b2) * g * g)
    p.mul_(1 - lr * 0.01).sub_(lr * m / (v.sqrt() + 1e-8))
    return m, v, p


def norm_inputs(rows: int, cols: int) -> Inputs:
    return normal(rows, cols), normal(cols), EPS


def adamw_inputs(n: int) -> Inputs:
    m, v, p = (normal(n, dtype=torch.float32) for _ in range(3))
    return normal(n), 0.9, 0.99, 1e-3, m, v.abs(), p


ROTARY = f"y = x * c[row, col % {HEAD}] + rotate_half(x, {HEAD}) * s[row, col % {HEAD}]"
ADAMW = (
    "m = b1*m + (1 - b1)*g; v = b2*v + (1 - b2)*g*g; "
    "p = p * (1 - lr*0.01) - lr * m / (sqrt(v) + 1e-8)"
)

ROW_CASES = {
    "rmsnorm": RowCase(
        ("--op", "rmsnorm"),
        ((16, 4096), (1024, 4096), (16384, 4096), (32768, 768), (8192, 5120)),
        rmsnorm,
        norm_inputs,
        liger="liger_rms_norm",
    ),
    "add_rmsnorm": RowCase(
        ("--op", "add_rmsnorm"),
        ((16, 4096), (1024, 4096), (16384, 4096)),
        add_rmsnorm,
        lambda rows, cols: (normal(rows, cols), *norm_inputs(rows, cols)),
        liger="liger_fused_add_rms_norm",
    ),
    "rmsnorm_fp8": RowCase(
        ("--op", "rmsnorm_fp8"),
        ((16, 4096), (16384, 4096)),
        rmsnorm_fp8,
        norm_inputs,
        tolerance=2**-3,
    ),
    "softmax": RowCase(
        ("--op", "softmax"),
        ((16384, 2048), (4096, 32768), (1024, 128256), (16, 128256)),
        softmax,
        lambda rows, cols: (normal(rows, cols),),
        liger="liger_softmax",
    ),
    "silu_mul": RowCase(
        ("--op", "silu_mul"),
        ((16, 14336), (4096, 14336)),
        silu_mul,
        lambda rows, cols: tuple(normal(rows, 2 * cols).chunk(2, -1)),
        liger="liger_swiglu",
    ),
    "bias_gelu": RowCase(
        ("--op", "bias_gelu"),
        ((16, 4096), (8192, 4096)),
        bias_gelu,
        lambda rows, cols: (normal(rows, cols), normal(cols)),
        is_scored=False,
    ),
    "rotary": RowCase(
        ("--expr", ROTARY),
        ((16, 4096), (8192, 4096)),
        rotary,
        lambda rows, cols: (normal(rows, cols), normal(rows, HEAD), normal(rows, HEAD)),
        is_scored=False,
    ),
    "adamw": RowCase(
        ("--expr", ADAMW, "--scalar", "b1,b2,lr", "--types", "g=bf16"),
        ((2**20,), (2**26,)),
        adamw,
        adamw_inputs,
        dtype="f32",
        tolerance=1e-5,
        is_scored=False,
    ),
}
