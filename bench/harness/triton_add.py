"""Vector add in Triton."""

import functools

import torch
import triton
import triton.language as tl

from .native import Launch
from .operands import TORCH_DTYPES, Contender, Operands

# Bytes of each array for a thread, and warps in a block.
SHAPES = [(8, 4), (8, 8), (8, 16), (16, 4), (16, 8), (16, 16), (16, 32), (32, 4), (32, 8), (64, 4)]


# A mask over a ragged n would cost Triton its vector accesses, so only the last block has one.
@triton.jit(do_not_specialize=["n"])
def add_kernel(a, b, c, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    start = tl.program_id(0) * BLOCK
    i = start + tl.arange(0, BLOCK)
    if start + BLOCK <= n:
        tl.store(c + i, tl.load(a + i) + tl.load(b + i))
    else:
        inside = i < n
        tl.store(c + i, tl.load(a + i, mask=inside) + tl.load(b + i, mask=inside), mask=inside)


def bind(block: int, warps: int, on: Operands) -> Launch:
    launcher = add_kernel[(triton.cdiv(on.n, block),)]
    return functools.partial(launcher, on.a, on.b, on.c, on.n, BLOCK=block, num_warps=warps)


def compiled_shapes(dtype: str) -> dict[str, Contender]:
    kind = TORCH_DTYPES[dtype]
    tiny = Operands(*(torch.zeros(64, dtype=kind, device="cuda") for _ in range(3)))
    shapes = {}
    for thread_bytes, warps in SHAPES:
        block = 32 * warps * thread_bytes // kind.itemsize
        bind(block, warps, tiny)()
        shapes[f"BLOCK={block},num_warps={warps}"] = Contender(
            functools.partial(bind, block, warps)
        )
    torch.cuda.synchronize()
    return shapes
