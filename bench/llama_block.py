#!/usr/bin/env python3
"""A Llama-style block under torch.compile, with vectune's ops and without.

It needs an NVIDIA GPU, torch and the installed package. The fp8 case needs sm_89.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import vectune
from harness.markdown import interval, microseconds, table
from harness.rounds import by_contender, interleave
from harness.row_cases import add_rmsnorm, normal, rmsnorm, silu_mul
from harness.stats import ratio
from torch.nn import functional

WIDTH, HIDDEN, HEADS, EPS = 4096, 14336, 32, 1e-6
FP8 = torch.float8_e4m3fn
# The batch, the tokens of each, the blocks, and whether the second half's activations are fp8.
CASES = {
    "Prefill": (2, 2048, 1, False),
    "Prefill, fp8": (2, 2048, 1, True),
    "Decode, in a graph": (16, 1, 1, False),
    "Decode, 4 blocks in a graph": (16, 1, 4, False),
}


def quantized(t: Any) -> Any:
    scale = t.abs().amax(-1, keepdim=True).float().clamp(min=1e-10) / 448
    return (t / scale).to(FP8), scale


TORCH_OPS: dict[str, Callable[..., Any]] = {
    "add": torch.add,
    "rmsnorm": rmsnorm,
    "add_rmsnorm": add_rmsnorm,
    "silu_mul": silu_mul,
    "rmsnorm_fp8": lambda x, w, eps: quantized(rmsnorm(x, w, eps)),
    "silu_mul_fp8": lambda g, u: quantized(silu_mul(g, u)),
}
TUNED_OPS = {name: vectune.op(name) for name in TORCH_OPS}


def linear_fp8(activations: Any, weight: Any, ones: Any) -> Any:
    q, scale = activations
    return torch._scaled_mm(q, weight.T, scale, ones[:, : len(weight)], out_dtype=torch.bfloat16)


def block(ops: dict[str, Any], w: dict[str, Any], batch: int, normed: Any, x: Any) -> Any:
    """Its output and the residual, which whatever follows adds."""
    qkv = functional.linear(normed, w["qkv"])
    q, k, v = qkv.view(batch, -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4)
    mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    attended = functional.linear(mixed.transpose(1, 2).reshape(-1, WIDTH), w["out"])
    if w["up"].dtype == FP8:
        x = x + attended
        both = linear_fp8(ops["rmsnorm_fp8"](x, w["norm"], EPS), w["up"], w["ones"])
        return linear_fp8(ops["silu_mul_fp8"](*both.chunk(2, -1)), w["down"], w["ones"]), x
    normed, x = ops["add_rmsnorm"](attended, x, w["norm"], EPS)
    both = functional.linear(normed, w["up"])
    return functional.linear(ops["silu_mul"](*both.chunk(2, -1)), w["down"]), x


def model(ops: dict[str, Any], w: dict[str, Any], batch: int, blocks: int, x: Any) -> Any:
    y, x = block(ops, w, batch, ops["rmsnorm"](x, w["norm"], EPS), x)
    for _ in range(blocks - 1):
        y, x = block(ops, w, batch, *ops["add_rmsnorm"](y, x, w["norm"], EPS))
    return ops["add"](y, x)


def weights(is_fp8: bool) -> dict[str, Any]:
    shapes = {"qkv": 3 * WIDTH, "out": WIDTH, "up": 2 * HIDDEN, "down": WIDTH}
    made = {"norm": normal(WIDTH), "ones": torch.ones(1, 2 * HIDDEN, device="cuda")}
    for name, rows in shapes.items():
        cols = HIDDEN if name == "down" else WIDTH
        dtype = FP8 if is_fp8 and name in ("up", "down") else torch.bfloat16
        made[name] = (normal(rows, cols) * cols**-0.5).to(dtype)
    return made


def time_us(call: Callable[[], object], calls: int) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(1000 * start.elapsed_time(end) / calls)


def captured(call: Callable[[], object]) -> Callable[[], object]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    replay: Callable[[], object] = graph.replay
    return replay


def race(batch: int, tokens: int, blocks: int, is_fp8: bool) -> list[str]:
    w, x = weights(is_fp8), normal(batch * tokens, WIDTH)
    with vectune.tuning():
        model(TUNED_OPS, w, batch, blocks, x)
    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=False)
    calls: dict[str, Callable[[], Any]] = {
        name: partial(compiled, ops, w, batch, blocks, x)
        for name, ops in [("torch", TORCH_OPS), ("vectune", TUNED_OPS)]
    }
    theirs, ours = (call().float() for call in calls.values())
    difference = float((ours - theirs).norm() / theirs.norm())
    if not difference < (2**-4 if is_fp8 else 2**-7) * blocks**0.5:
        raise RuntimeError(f"the outputs differ by {difference:.1e} of their norm")
    spans = []
    for _ in range(12):  # Each time with new graphs.
        runs = {name: captured(call) if tokens == 1 else call for name, call in calls.items()}
        timers = {
            name: partial(time_us, run, 10 if tokens == 1 else 2) for name, run in runs.items()
        }
        spans.append(interleave(timers, range(20)))
    times = by_contender(spans)
    means = [microseconds(sum(own) / len(own)) for own in times.values()]
    return [*means, interval(ratio(times["torch"], times["vectune"])), f"{difference:.1e}"]


if __name__ == "__main__":
    with torch.no_grad():
        rows = [[name, *race(*case)] for name, case in CASES.items()]
    print(table(["Case", "torch.compile, µs", "With vectune", "Speed-up", "Difference"], rows))
