"""Races functions of a row-wise op, cold or in a stream."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch

from .chain_race import FEWEST_LINKS, Graphs
from .native import Launch
from .op_cases import Function
from .operands import RING_BYTES, allocations
from .rounds import by_contender, interleave
from .row_cases import Inputs, RowCase, tensors_of
from .stopwatch import Sample
from .tool import Json, Vectune, import_file
from .track import FEWEST_ROUNDS, FLUSH_US, Result, Track, nominal_us

MOST_LINKS = 100

Field = dict[str, Function]


def exported(
    vectune: Vectune, folder: Path, case: RowCase, state: str | None, *flags: str
) -> Function:
    """With no state, the all-rounder."""
    path = folder / f"export{len(list(folder.iterdir()))}.py"
    vectune.write(path, "torch", case.dtype, "--name", "exported", *flags, cache=state)
    function: Function = import_file(path).exported
    return function


def stream_times(
    track: Track, field: Field, case: RowCase, shape: Sequence[int], moved: int, seconds: float
) -> Result:
    """As a `ChainRace` does: L2 is overwritten, and a lead-in runs before the timed calls."""
    lead = min(MOST_LINKS, math.ceil(2 * track.l2_bytes / moved))
    timed = max(FEWEST_LINKS, min(MOST_LINKS, RING_BYTES // moved))
    sets = max(2, min(lead + timed, math.ceil(RING_BYTES / moved)))
    rings = allocations(lambda: [case.make(*shape) for _ in range(sets)], 2 * sets * moved)

    def sample(function: Function, ring: list[Inputs], graphs: Graphs) -> Sample:
        # Outputs are kept for a turn of the ring, or each would take the memory of the last.
        outputs: dict[int, Any] = {}

        def link(index: int) -> Launch:
            return lambda: outputs.update({index % sets: function(*ring[index % sets])})

        before = graphs.capture([link(i) for i in range(lead)])
        after = graphs.capture([link(i) for i in range(lead, lead + timed)])
        before()
        after()
        outputs.clear()
        return Sample(lambda: (track.flushes["cold"](), before()), after)

    sample_us = FLUSH_US + (lead + timed) * nominal_us(moved)
    rounds = max(FEWEST_ROUNDS, int(1e6 * seconds / len(rings) / len(field) / sample_us))
    spans_us = []
    for ring in rings:
        with Graphs(track, of_torch=True) as graphs:
            timers = {
                name: partial(track.stopwatch.time_us, sample(function, ring, graphs))
                for name, function in field.items()
            }
            spans_us.append(interleave(timers, range(rounds)))
    return Result(by_contender(spans_us, timed), rounds * len(rings), timed)


def race(
    track: Track, field: Field, case: RowCase, shape: Sequence[int], state: str, seconds: float
) -> Json:
    """Contenders that fail or are wrong are reported and left out."""
    inputs, errors = case.make(*shape), {}
    for name, function in field.items():
        try:
            errors[name] = case.error(function, inputs)
        except Exception as error:
            track.fail(f"{name}, {case.flags[1]}, {shape}: {error}"[:500])
    field = {name: field[name] for name in errors}
    moved = sum(each.nbytes for each in tensors_of(inputs) + tensors_of(case.eager(*inputs)))
    with torch.compiler.set_stance("fail_on_recompile"):
        if state == "stream":
            result = stream_times(track, field, case, shape, moved, seconds)
        else:
            sets = allocations(partial(case.make, *shape), moved)
            lineups = [{name: partial(each, *on) for name, each in field.items()} for on in sets]
            result = track.time(lineups, moved, state, seconds)
    return {"errors": errors, **asdict(result)}
