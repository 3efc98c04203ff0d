"""Races functions of a row-wise op, cold or in a stream."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch

from .chain_race import Links
from .native import Launch
from .op_cases import Function
from .operands import RING_BYTES, allocations
from .row_cases import Inputs, RowCase, tensors_of
from .tool import Json, Vectune, import_file
from .track import Result, Track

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
    links = Links(track, moved, MOST_LINKS, of_torch=True)
    sets = max(2, min(links.count, math.ceil(RING_BYTES / moved)))
    rings = allocations(lambda: [case.make(*shape) for _ in range(sets)], 2 * sets * moved)

    def launches(
        function: Function, ring: list[Inputs], parts: Sequence[range]
    ) -> list[list[Launch]]:
        # Outputs are kept for a turn of the ring, or each would take the memory of the last.
        outputs: dict[int, Any] = {}

        def link(index: int) -> Launch:
            return lambda: outputs.update({index % sets: function(*ring[index % sets])})

        return [[link(index) for index in part] for part in parts]

    return links.race(field, rings, launches, seconds)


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
