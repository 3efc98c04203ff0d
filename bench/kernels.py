#!/usr/bin/env python3
"""Races vectune's exported headers against torch, Triton, CUB and the usual leaderboard kernel.

The all-rounder, which is the export with no flags, runs in every state and in three held-out chains
of torch kernels. The export for a named state runs in that state. It needs a GPU with stored
results, nvcc, torch, Triton and CuPy. It writes JSON as it goes, and prints a summary.
bench/report.py turns the file into tables and a plot.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.arguments import add_choices, race_parser
from harness.chain_race import ChainRace
from harness.chains import CHAINS
from harness.contenders import TORCH_ADD, empty_pass, pass_shapes
from harness.entrants import Entrants
from harness.kernel_overview import overview
from harness.markdown import interval, size_name
from harness.native import C_TYPES, Builder
from harness.operands import Operands, allocate, allocate_rings
from harness.plan import CEILING_N, HELD_OUT, SIZES, STATES, seconds_for, sizes_of
from harness.record import Record
from harness.summary import SPEEDUPS, conclusions
from harness.tool import Json, Vectune
from harness.track import Field, Result, gpu_arch, race_record

OFFSET_N = 2**26
OFFSET_DTYPES = ["f16", "f32"]
OFFSET_SECONDS = 0.6
VIEWS = {"aligned": (0, 0, 0), "all": (1, 1, 1), "a": (1, 0, 0), "b": (0, 1, 0), "c": (0, 0, 1)}
PRELIMINARY_SHARE = 0.15
HELD_OUT_RINGS = 8  # Their graphs are slow to capture.

# Races a field on some allocations for so many seconds.
Race = Callable[[Field, Sequence[Any], float], Result]


def fastest(race: Race, field: Field, sets: Sequence[Any], seconds: float) -> str:
    """Chooses in a race of its own, so that the luck of being chosen is not in a later time."""
    times_us = race(field, sets[:2], seconds).times_us
    return min(times_us, key=lambda name: fmean(times_us[name]))


@dataclass(frozen=True)
class Races:
    """Those of one dtype."""

    entrants: Entrants
    record: Record
    dtype: str
    effort: float

    def race_size(self, modes: Sequence[str], n: int) -> None:
        track = self.entrants.track
        modes = [mode for mode in modes if n in sizes_of(mode)]
        if single := [mode for mode in modes if mode not in CHAINS]:
            sets = allocate(self.dtype, n)
            for mode in single:
                with self.record.step(self._label(mode, n)):
                    self._race_cell(track.racer(mode), sets, mode, n)
            if "cold" in single and n == OFFSET_N and self.dtype in OFFSET_DTYPES:
                with self.record.step(f"{self.dtype} offset views"):
                    self._race_views(sets)
            del sets
        if chained := [mode for mode in modes if mode in CHAINS]:
            rings = allocate_rings(self.dtype, n)
            for mode in chained:
                with self.record.step(self._label(mode, n)):
                    used = rings[:HELD_OUT_RINGS] if mode in HELD_OUT else rings
                    self._race_cell(ChainRace(track, CHAINS[mode], rings[0][0]), used, mode, n)

    def _label(self, mode: str, n: int) -> str:
        return f"{self.dtype} {mode} {size_name(n)}"

    def _race_cell(self, race: Race, sets: Sequence[Any], mode: str, n: int) -> None:
        entrants, dtype, label = self.entrants, self.dtype, self._label(mode, n)
        seconds = self.effort * seconds_for(mode, n)
        field = entrants.field(dtype, mode, n)
        choices = {"triton": entrants.triton[dtype]} if dtype in entrants.triton else {}
        is_ceiling = mode == "cold" and n == CEILING_N
        if is_ceiling:
            choices |= {kind: pass_shapes(entrants.track, kind) for kind in ["read", "write"]}
            field["empty"] = empty_pass(entrants.track)
        shapes = {}
        for name, candidates in choices.items():
            with self.record.step(f"choosing the shape of {name} for {label}"):
                share = PRELIMINARY_SHARE if name == "triton" else PRELIMINARY_SHARE / 3
                shapes[name] = fastest(race, candidates, sets, share * seconds)
                field[name] = candidates[shapes[name]]

        cell: Json = {"dtype": dtype, "mode": mode, "n": n, "scored": not is_ceiling}
        cell |= {"shapes": shapes, **asdict(race(field, sets, seconds))}
        cell |= conclusions(cell)
        self.record.data["cells"].append(cell)
        said = (f"{name} {interval(cell[key])}" for name, key in SPEEDUPS.items() if key in cell)
        self.record.progress(f"{label}: {', '.join(said)}")
        cell["exports"] = entrants.origins(dtype, mode, n)
        cell["stale"] = any(origin["stale"] for origin in cell["exports"].values())

    def _race_views(self, sets: Sequence[Operands]) -> None:
        ours = self.entrants.exports(self.dtype, "cold")["vectune"]
        field = {
            f"{name}/{view}": replace(contender, offsets=offsets)
            for name, contender in [("vectune", ours), ("torch", TORCH_ADD)]
            for view, offsets in VIEWS.items()
        }
        result = self.entrants.track.race(field, sets, "cold", self.effort * OFFSET_SECONDS)
        self.record.data["views"].append({"dtype": self.dtype, "n": sets[0].n, **asdict(result)})


def parse_arguments() -> argparse.Namespace:
    parser = race_parser(__doc__)
    sizes = {size_name(n): n for n in SIZES}
    add_choices(parser, "--dtypes", C_TYPES, default="f16")
    add_choices(parser, "--states", [*STATES, *HELD_OUT])
    add_choices(parser, "--sizes", sizes)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    arguments.sizes = sorted(sizes[name] for name in arguments.sizes)
    if not any(n in sizes_of(mode) for mode in arguments.states for n in arguments.sizes):
        parser.error("none of these states is measured at these sizes")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    record = race_record(arguments.out, "kernels", arguments.vectune)
    record.data["views"] = []
    states = [mode for mode in STATES if mode in arguments.states]
    held_out = [mode for mode in HELD_OUT if mode in arguments.states]
    with tempfile.TemporaryDirectory() as folder, record.step("setting up"):
        vectune = Vectune(arguments.vectune.resolve(), arguments.db)
        builder = Builder(Path(folder), gpu_arch())
        entrants = Entrants(vectune, builder, record, arguments.dtypes, states, arguments.sizes)
        record.progress("built")
        for modes in [states, held_out]:
            for dtype in arguments.dtypes:
                for n in arguments.sizes:
                    with record.step(f"{dtype} {size_name(n)}"):
                        Races(entrants, record, dtype, arguments.effort).race_size(modes, n)
    print("\n\n".join(overview(record.data["cells"])))
    if errors := record.data["errors"]:
        print(f"\n{len(errors)} steps failed. The first: {errors[0]}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
