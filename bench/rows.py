#!/usr/bin/env python3
"""Races row-wise ops' exports against eager torch, torch.compile and Liger, cold and in a stream.

It tunes the shapes that have no result yet. It needs a GPU, nvcc, torch, Triton and liger-kernel.
It writes JSON and prints Markdown.
"""

import math
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from harness.arguments import add_choices, race_parser
from harness.chain_race import FEWEST_LINKS, Graphs
from harness.native import Builder, Launch
from harness.op_cases import Function
from harness.operands import RING_BYTES, allocations
from harness.rounds import by_contender, interleave
from harness.row_cases import LIGER_MOST_COLS, ROW_CASES, Inputs, RowCase, tensors_of
from harness.row_tables import LEAST_MEANS, row_report
from harness.stopwatch import Sample
from harness.tool import Json, Vectune, config_text, import_file
from harness.track import FEWEST_ROUNDS, FLUSH_US, Result, Track, gpu_arch, nominal_us, race_record
from liger_kernel.transformers import functional as liger

SECONDS = 0.5
MOST_LINKS = 100
COMPILE_MODES = {"compile": "default", "autotune": "max-autotune-no-cudagraphs"}

Field = dict[str, Function]


def peers_of(case: RowCase, shape: Sequence[int]) -> Field:
    torch.compiler.reset()  # Else one function's shapes and modes would reach its limit of builds.
    field: Field = {"eager": case.eager}
    for name, mode in COMPILE_MODES.items():
        field[name] = torch.compile(case.eager, fullgraph=True, dynamic=False, mode=mode)
    if case.liger and shape[-1] <= LIGER_MOST_COLS:
        field["liger"] = getattr(liger, case.liger)
    return field


def exports_of(vectune: Vectune, folder: Path, case: RowCase, shape: str, state: str) -> Field:
    """`alone` is the winner with no dependent launch."""
    winner = vectune.winner(torch.cuda.get_device_name(), case.dtype, state, shape)
    choices: dict[str, list[str]] = {"vectune": []}
    if state == "stream":
        choices["alone"] = ["--config", config_text(winner["config"] | {"dependent": "off"})]
    field = {}
    for name, choice in choices.items():
        path = folder / f"export{len(list(folder.iterdir()))}.py"
        vectune.write(path, "torch", case.dtype, "--name", name, "-n", shape, *choice, cache=state)
        field[name] = getattr(import_file(path), name)
    return field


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


def main() -> int:
    parser = race_parser(__doc__)
    add_choices(parser, "--cases", ROW_CASES)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    program = Vectune(arguments.vectune.resolve(), arguments.db)
    record = race_record(arguments.out, "rows", program.binary)
    with record.step("noting versions"):
        record.data["versions"] |= {name: version(name) for name in ["torch", "liger-kernel"]}

    with tempfile.TemporaryDirectory() as name, torch.no_grad():
        folder = Path(name)
        builder = Builder(folder, gpu_arch())
        track = Track(builder.helper("stopwatch"), builder.helper("passes"), record.fail)
        for key in arguments.cases:
            case = ROW_CASES[key]
            vectune = replace(program, op=case.flags)
            for shape in case.shapes:
                text = "x".join(map(str, shape))
                with record.step(f"{key} {text}"):
                    vectune.tune(case.dtype, ",".join(LEAST_MEANS), text)
                    peers = peers_of(case, shape)
                    for state in LEAST_MEANS:
                        field = peers | exports_of(vectune, folder, case, text, state)
                        cell = {"op": key, "shape": shape, "state": state}
                        cell |= race(track, field, case, shape, state, arguments.effort * SECONDS)
                        record.data["cells"].append(cell | {"is_scored": case.is_scored})
                record.progress(f"{key} {text}")
    print(row_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
