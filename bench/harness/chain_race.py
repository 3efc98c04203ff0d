"""Races contenders inside a chain, which is captured in a graph and timed whole."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import TypeVar

import torch

from .chains import Chain
from .contenders import TORCH_ADD
from .native import Launch
from .operands import RING_BYTES, Arrays, Contender, Operands
from .stopwatch import Sample
from .track import FLUSH_US, Field, Result, Track, nominal_us

FEWEST_LINKS = 8
CHECKED_LINKS = 3  # Odd, or the residual chain would end where it began.

Ring = list[Operands]
Runner = TypeVar("Runner")


class Graphs(ExitStack):
    """Captures graphs that live until it is left, and that never run at the same time."""

    def __init__(self, track: Track, of_torch: bool) -> None:
        super().__init__()
        self._track = track
        # One pool, so that the temporaries of every contender lie at the same addresses.
        self._pool = torch.cuda.graph_pool_handle() if of_torch else None

    def capture(self, launches: Sequence[Launch]) -> Launch:
        if self._pool is None:
            return self.enter_context(self._track.stopwatch.graph(launches))
        graph = torch.cuda.CUDAGraph()
        self.callback(graph.reset)
        graph.capture_begin(pool=self._pool, capture_error_mode="relaxed")
        try:
            for launch in launches:
                launch()
        finally:
            graph.capture_end()
        replay: Launch = graph.replay
        return replay


class Links:
    """A sample overwrites L2, runs a lead-in of links untimed, and times the links that follow.

    Without the first step, a kernel whose lines are evicted first would find the previous sample's
    arrays still in L2. Without the second, it would be timed against an L2 full of dirty lines.
    """

    def __init__(
        self, track: Track, moved: int, most: int, of_torch: bool, cost: float = 1
    ) -> None:
        """A link's call moves `moved` bytes, and the whole link takes `cost` times as long."""
        self._track, self._of_torch = track, of_torch
        lead = min(most, math.ceil(2 * track.l2_bytes / moved))
        self.count = lead + max(FEWEST_LINKS, min(most, RING_BYTES // moved))
        self._parts = range(lead), range(lead, self.count)
        self._sample_us = FLUSH_US + self.count * cost * nominal_us(moved)

    def race(
        self,
        field: Mapping[str, Runner],
        rings: Sequence[Arrays],
        launches: Callable[[Runner, Arrays, Sequence[range]], Sequence[Sequence[Launch]]],
        seconds: float,
    ) -> Result:
        """`launches` gives those of each range of links."""

        def sample(runner: Runner, ring: Arrays, graphs: Graphs) -> Sample:
            lead, timed = map(graphs.capture, launches(runner, ring, self._parts))
            lead()
            timed()
            return Sample(lambda: (self._track.flushes["cold"](), lead()), timed)

        def samples(ring: Arrays, stack: ExitStack) -> dict[str, Sample]:
            graphs = stack.enter_context(Graphs(self._track, self._of_torch))
            return {name: sample(runner, ring, graphs) for name, runner in field.items()}

        return self._track.run(rings, samples, len(self._parts[1]), 1e6 * seconds / self._sample_us)


class ChainRace:
    def __init__(self, track: Track, chain: Chain, like: Operands) -> None:
        self._track = track
        self._chain = chain
        self._link = chain.make(track, like)
        self._links = Links(
            track, 3 * like.array_bytes, chain.most_links, chain.of_torch, chain.cost
        )

    def __call__(self, field: Field, rings: Sequence[Ring], seconds: float) -> Result:
        """Contenders that fail or give a wrong sum are reported and left out."""

        def launches(
            contender: Contender, ring: Ring, parts: Sequence[range]
        ) -> list[list[Launch]]:
            return [self._launches(contender, ring, links) for links in parts]

        return self._links.race(self._sound(field, rings[0]), rings, launches, seconds)

    def _launches(self, contender: Contender, ring: Ring, links: range) -> list[Launch]:
        sets = (self._chain.operands(ring, index) for index in links)
        return [launch for on in sets for launch in self._link(on, contender.bind(on))]

    def _sound(self, field: Field, ring: Ring) -> Field:
        """From one start, a short graph must leave every array as it does with torch's add."""
        arrays = [array for on in ring[:CHECKED_LINKS] for array in (on.a, on.b, on.c)]
        start = [array.normal_().clone() for array in arrays]

        def run(contender: Contender, graphs: Graphs) -> None:
            launches = self._launches(contender, ring, range(CHECKED_LINKS))
            for launch in launches:  # Nothing may load or compile during a capture.
                launch()
            replay = graphs.capture(launches)
            for array, values in zip(arrays, start, strict=True):
                array.copy_(values)
            replay()
            torch.cuda.synchronize()

        sound = {}
        with Graphs(self._track, self._chain.of_torch) as graphs:
            run(TORCH_ADD, graphs)
            expected = [array.clone() for array in arrays]
            for name, contender in field.items():
                try:
                    run(contender, graphs)
                    if not all(map(torch.equal, arrays, expected)):
                        raise RuntimeError("its output is wrong")
                    sound[name] = contender
                except Exception as error:
                    where = f"{self._chain.make.__name__}, n = {ring[0].n}"
                    self._track.fail(f"{name}, {ring[0].c.dtype}, {where}: {error}"[:500])
        if not sound:
            raise RuntimeError("no contender works")
        return sound
