"""Races contenders inside a chain, which is captured in a graph and timed whole."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import torch

from .chains import Chain
from .contenders import TORCH_ADD
from .native import Launch
from .operands import RING_BYTES, Contender, Operands
from .rounds import by_contender, interleave
from .stopwatch import Sample
from .track import FEWEST_ROUNDS, FLUSH_US, Field, Result, Track, nominal_us

FEWEST_LINKS = 8
CHECKED_LINKS = 3  # Odd, or the residual chain would end where it began.

Ring = list[Operands]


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


class ChainRace:
    """A sample overwrites L2, runs a lead-in of links untimed, and times the links that follow.

    Without the first step, a kernel whose lines are evicted first would find the previous sample's
    arrays still in L2. Without the second, it would be timed against an L2 full of dirty lines.
    """

    def __init__(self, track: Track, chain: Chain, like: Operands) -> None:
        self._track = track
        self._chain = chain
        self._link = chain.make(track, like)
        self._moved = 3 * like.array_bytes
        lead = min(chain.most_links, math.ceil(2 * track.l2_bytes / self._moved))
        timed = max(FEWEST_LINKS, min(chain.most_links, RING_BYTES // self._moved))
        self._lead, self._timed = range(lead), range(lead, lead + timed)

    def __call__(self, field: Field, rings: Sequence[Ring], seconds: float) -> Result:
        """Contenders that fail or give a wrong sum are reported and left out."""
        field = self._sound(field, rings[0])
        links = len(self._timed)
        sample_us = FLUSH_US + self._timed.stop * self._chain.cost * nominal_us(self._moved)
        rounds = max(FEWEST_ROUNDS, int(1e6 * seconds / len(rings) / len(field) / sample_us))
        spans_us = []
        for ring in rings:
            with Graphs(self._track, self._chain.of_torch) as graphs:
                timers = {
                    name: partial(self._track.stopwatch.time_us, self._sample(each, ring, graphs))
                    for name, each in field.items()
                }
                spans_us.append(interleave(timers, range(rounds)))
        return Result(by_contender(spans_us, links), rounds * len(rings), links)

    def _launches(self, contender: Contender, ring: Ring, links: range) -> list[Launch]:
        sets = (self._chain.operands(ring, index) for index in links)
        return [launch for on in sets for launch in self._link(on, contender.bind(on))]

    def _sample(self, contender: Contender, ring: Ring, graphs: Graphs) -> Sample:
        lead = graphs.capture(self._launches(contender, ring, self._lead))
        timed = graphs.capture(self._launches(contender, ring, self._timed))
        lead()
        timed()
        return Sample(lambda: (self._track.flushes["cold"](), lead()), timed)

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
