"""Races contenders on the same arrays, in a fresh random order each round."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from .native import Launch, Library
from .operands import Arrays, Contender, Operands
from .record import Record
from .rounds import by_contender, interleave
from .stopwatch import Sample, Stopwatch

FLUSH_BYTES = 256 << 20
FEWEST_ROUNDS = 4
# A graph at least this long warms up by a replay, and a shorter one by a single launch.
LONG_GRAPH = 20
# Only turns seconds into rounds, so that every run takes the same samples.
NOMINAL_BYTES_PER_US = 3e6
FLUSH_US = FLUSH_BYTES / NOMINAL_BYTES_PER_US

Field = Mapping[str, Contender]
Lineup = Mapping[str, Launch]  # Each contender, bound to one allocation.


@dataclass(frozen=True)
class Result:
    times_us: dict[str, list[float]]  # The middle mean on each allocation.
    samples: int  # Of each contender.
    launches_per_sample: int


def nominal_us(moved: int) -> float:
    return 1.5 + moved / NOMINAL_BYTES_PER_US


def gpu_arch() -> int:
    major, minor = torch.cuda.get_device_capability()
    return int(10 * major + minor)


def race_record(path: Path, kind: str, vectune: Path) -> Record:
    """One with no cells yet. Exits if there is no GPU to race on."""
    if not torch.cuda.is_available():
        sys.exit("this benchmark needs an NVIDIA GPU")
    record = Record(path, kind)
    record.note_host(vectune)
    record.data |= {"gpu": torch.cuda.get_device_name(), "cells": []}
    return record


class Track:
    """A mode is `cold` (L2 overwritten), `clean` (L2 filled by reading) or `warm`."""

    def __init__(self, stopwatch: Library, passes: Library, fail: Callable[[str], None]) -> None:
        # The default stream cannot be captured.
        self._torch_stream = torch.cuda.Stream()
        torch.cuda.set_stream(self._torch_stream)
        self.stream: int = self._torch_stream.cuda_stream
        self.passes = passes
        self.l2_bytes: int = torch.cuda.get_device_properties(0).L2_cache_size
        self.fail = fail
        self.stopwatch = Stopwatch(stopwatch, self.stream)
        self._scratch = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
        start, half = self._scratch.data_ptr(), FLUSH_BYTES // 2
        self.flushes = {
            "cold": passes.bind("write_pass", start, FLUSH_BYTES, 256, 2, self.stream),
            "clean": passes.bind("read_pass", start, start + half, half, 256, 2, self.stream),
        }
        for flush in self.flushes.values():
            for _ in range(1000):  # Brings the clocks up.
                flush()
        torch.cuda.synchronize()

    def native(self, library: Library, function: str) -> Contender:
        """A C function of (a, b, c, n, stream)."""
        return Contender(lambda on: library.bind(function, *on.pointers, on.n, self.stream))

    def race(self, field: Field, sets: Sequence[Operands], mode: str, seconds: float) -> Result:
        """Contenders that fail or give a wrong sum are reported and left out."""
        field = self._sound(field, sets[0], mode)
        lineups = [
            {name: each.bind(operands.shifted(each.offsets)) for name, each in field.items()}
            for operands in sets
        ]
        return self.time(lineups, 3 * sets[0].array_bytes, mode, seconds)

    def time(self, lineups: Sequence[Lineup], moved: int, mode: str, seconds: float) -> Result:
        """Races launches of any op, which the caller has checked. Each moves `moved` bytes."""
        launches = max(3, min(100, (2 << 30) // moved)) if mode == "warm" else 1
        untimed = launches if launches >= LONG_GRAPH else 1
        launch_us = nominal_us(moved)
        before_us = untimed * launch_us if mode == "warm" else FLUSH_US
        sample_us = 40 + before_us + launches * launch_us

        def samples(lineup: Lineup, graphs: ExitStack) -> dict[str, Sample]:
            return {name: self._sample(it, mode, launches, graphs) for name, it in lineup.items()}

        return self.run(lineups, samples, launches, 1e6 * seconds / sample_us)

    def run(
        self,
        allocations: Sequence[Arrays],
        samples: Callable[[Arrays, ExitStack], Mapping[str, Sample]],
        calls: int,
        total: float,
    ) -> Result:
        """Takes about `total` samples in all, of `calls` calls each.

        An allocation's samples may leave their graphs with the stack that they are given.
        """
        spans_us = []
        for arrays in allocations:
            with ExitStack() as stack:
                field = samples(arrays, stack)
                timers = {name: partial(self.stopwatch.time_us, it) for name, it in field.items()}
                rounds = max(FEWEST_ROUNDS, int(total / len(allocations) / len(field)))
                spans_us.append(interleave(timers, range(rounds)))
        return Result(by_contender(spans_us, calls), rounds * len(allocations), calls)

    def racer(self, mode: str) -> Callable[[Field, Sequence[Operands], float], Result]:
        return lambda field, sets, seconds: self.race(field, sets, mode, seconds)

    def _sample(self, launch: Launch, mode: str, launches: int, graphs: ExitStack) -> Sample:
        launch()
        if mode != "warm":
            return Sample(self.flushes[mode], launch)
        replay: Launch = graphs.enter_context(self.stopwatch.graph([launch] * launches))
        replay()
        return Sample(replay if launches >= LONG_GRAPH else launch, replay)

    def _sound(self, field: Field, operands: Operands, mode: str) -> Field:
        """Checks the very thing that is timed: in the warm mode, a graph."""
        references = {
            offsets: operands.shifted(offsets).reference()
            for offsets in {contender.offsets for contender in field.values() if contender.adds}
        }
        sound = {}
        for name, contender in field.items():
            view = operands.shifted(contender.offsets)
            try:
                with ExitStack() as graphs:
                    timed = self._sample(contender.bind(view), mode, 3, graphs).timed
                    if contender.adds and not view.is_written_by(
                        timed, references[contender.offsets]
                    ):
                        raise RuntimeError("its output is wrong")
                sound[name] = contender
            except Exception as error:
                self.fail(f"{name}, {view.c.dtype}, {mode}, n = {view.n}: {error}"[:500])
        if not sound:
            raise RuntimeError("no contender works")
        return sound
