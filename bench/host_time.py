#!/usr/bin/env python3
"""The host's time for a small add by vectune.op, in eager mode and under torch.compile.

It needs an NVIDIA GPU, torch and the installed package.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import vectune
from harness.markdown import interval, microseconds, table
from harness.operands import allocate
from harness.rounds import by_contender, interleave
from harness.stats import ratio
from harness.torch_export import CALLS, DTYPE, SMALL_N, host_us


def bare_op(name: str, add: Callable[..., Any]) -> Any:
    torch.library.define(f"bench::{name}", "(Tensor a, Tensor b) -> Tensor")
    torch.library.impl(f"bench::{name}", "CompositeExplicitAutograd", lambda a, b: add(a, b))
    torch.library.register_fake(f"bench::{name}", lambda a, b: torch.empty_like(a))
    return getattr(torch.ops.bench, name).default


def main() -> None:
    ours = vectune.op("add")
    around_torch, around_ours = bare_op("torch_add", torch.add), bare_op("our_add", ours)
    compiled = torch.compile(lambda a, b: ours(a, b), fullgraph=True)
    pairs: dict[str, list[Callable[..., Any]]] = {
        "Eager, against `torch.add`": [ours, torch.add],
        "Compiled, against a bare op that calls `torch.add`": [
            compiled,
            torch.compile(lambda a, b: around_torch(a, b), fullgraph=True),
        ],
        "Compiled, against a bare op that launches our kernel": [
            compiled,
            torch.compile(lambda a, b: around_ours(a, b), fullgraph=True),
        ],
    }
    rows, sets = [], allocate(DTYPE, SMALL_N)
    for name, pair in pairs.items():
        if not torch.equal(*(add(sets[0].a, sets[0].b) for add in pair)):
            raise RuntimeError(f"{name}: the sums differ")
        spans = [
            interleave(
                {str(i): partial(host_us, partial(add, on.a, on.b)) for i, add in enumerate(pair)},
                range(20),
            )
            for on in sets
        ]
        times = list(by_contender(spans, CALLS).values())
        means = [microseconds(sum(own) / len(own)) for own in times]
        rows.append([name, *means, interval(ratio(*times))])
    print(table(["Call", "vectune, µs", "The other", "Ratio"], rows))


if __name__ == "__main__":
    main()
