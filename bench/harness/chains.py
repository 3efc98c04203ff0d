"""What runs around the add when it is timed between other kernels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch

from .native import Launch
from .operands import Operands
from .track import Track

# The launches of one link, given its arrays and its add.
Link = Callable[[Operands, Launch], list[Launch]]

MATMUL_DEPTH = 256
MOST_TORCH_LINKS = 24


@dataclass(frozen=True)
class Chain:
    """Links run back to back, each on the next arrays of a ring."""

    make: Callable[[Track, Operands], Link]  # Given arrays of the size and type.
    cost: float  # Roughly a link's time over an add's. It only turns seconds into rounds.
    most_links: int
    of_torch: bool = False
    in_place: bool = False  # Every link does a += b, on the same arrays.

    def operands(self, ring: list[Operands], index: int) -> Operands:
        if self.in_place:
            return Operands(ring[0].a, ring[0].b, ring[0].a)
        return ring[index % len(ring)]


def alone(_track: Track, _like: Operands) -> Link:
    return lambda _, add: [add]


def fed(track: Track, _like: Operands) -> Link:
    def link(on: Operands, add: Launch) -> list[Launch]:
        a, _, c = on.pointers
        return [
            track.passes.bind("write_pass", a, on.array_bytes, 256, 2, track.stream),
            add,
            track.passes.bind("consume_pass", c, on.array_bytes, track.stream),
        ]

    return link


def matmul_norm(_track: Track, like: Operands) -> Link:
    width = 1024 if like.n % 1024 == 0 else 1000
    hidden = like.a.new_empty(like.n // width, MATMUL_DEPTH).normal_()
    weights = like.a.new_empty(MATMUL_DEPTH, width).normal_(0, MATMUL_DEPTH**-0.5)
    return lambda on, add: [
        partial(torch.mm, hidden, weights, out=on.b.view(-1, width)),
        add,
        partial(torch.nn.functional.layer_norm, on.c.view(-1, width), (width,)),
    ]


def tanh_sum(_track: Track, like: Operands) -> Link:
    source = torch.randn_like(like.a)
    return lambda on, add: [partial(torch.tanh, source, out=on.a), add, partial(torch.sum, on.c)]


def residual(_track: Track, _like: Operands) -> Link:
    """The branch is -2a, so that `a` only changes sign, and stays random however often it runs."""
    return lambda on, add: [partial(torch.mul, on.a, -2, out=on.b), add]


CHAINS = {
    "stream": Chain(alone, cost=1, most_links=100),
    "fed": Chain(fed, cost=2, most_links=64),
    "matmul_norm": Chain(matmul_norm, cost=4, most_links=MOST_TORCH_LINKS, of_torch=True),
    "tanh_sum": Chain(tanh_sum, cost=3, most_links=MOST_TORCH_LINKS, of_torch=True),
    "residual": Chain(residual, cost=2, most_links=MOST_TORCH_LINKS, of_torch=True, in_place=True),
}
