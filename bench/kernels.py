#!/usr/bin/env python3
"""Races vectune's exported headers against torch, Triton, CUB and the usual leaderboard kernel.

It needs a GPU with stored cold and warm results, nvcc, torch, Triton and CuPy.
bench/report.py turns the JSON file into tables and a plot.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from harness.arguments import add_choices, race_parser
from harness.contenders import TORCH_ADD, empty_pass, pass_shapes
from harness.entrants import STUDIED_DTYPE, Entrants
from harness.markdown import interval, size_name
from harness.native import C_TYPES, Builder
from harness.operands import Operands, allocate
from harness.record import Record
from harness.summary import conclusions
from harness.tool import Json, Vectune
from harness.track import gpu_arch

SIZES = sorted([*(2**k for k in range(16, 29, 2)), 10**6, 10**7 + 1])
CEILING_FROM = 2**26
OFFSET_N = 2**26
OFFSET_DTYPES = ["f16", "f32"]
OFFSET_SECONDS = 0.6
VIEWS = {"aligned": (0, 0, 0), "all": (1, 1, 1), "a": (1, 0, 0), "b": (0, 1, 0), "c": (0, 0, 1)}
PRELIMINARY_SHARE = 0.15


def seconds_for(mode: str, n: int) -> float:
    """GPU time goes where it is needed: small cold launches scatter, and the largest are close."""
    if mode == "warm":
        return 1.0 if n >= 2**28 else 0.4 if n >= 2**26 else 0.2
    cold = 1.6 if n >= 2**28 else 1.2 if n <= 2**22 else 0.6
    return cold if mode == "cold" else 0.4 * cold


def race_cell(
    entrants: Entrants,
    record: Record,
    dtype: str,
    mode: str,
    sets: Sequence[Operands],
    effort: float,
) -> Json:
    n, track = sets[0].n, entrants.track
    seconds = effort * seconds_for(mode, n)
    field = entrants.field(dtype, mode, n)
    choices = {"triton": entrants.triton[dtype]} if dtype in entrants.triton else {}
    if mode == "cold" and n >= CEILING_FROM:
        choices |= {kind: pass_shapes(track, kind) for kind in ["read", "write"]}
        field["empty"] = empty_pass(track)
    shapes = {}
    for name, candidates in choices.items():
        with record.step(f"choosing the shape of {name} for {dtype} {mode} {size_name(n)}"):
            share = PRELIMINARY_SHARE if name == "triton" else PRELIMINARY_SHARE / 3
            shapes[name] = track.fastest(candidates, sets, mode, share * seconds)
            field[name] = candidates[shapes[name]]

    cell: Json = {"dtype": dtype, "mode": mode, "n": n, "shapes": shapes}
    cell |= asdict(track.race(field, sets, mode, seconds))
    with record.step(f"querying {dtype} {mode} {size_name(n)}"):
        winner = entrants.winners[dtype, "warm" if mode == "warm" else "cold", n].result()
        cell |= {key: winner[key] for key in ["config", "source", "stale"]}
    return cell | conclusions(cell)


def race_views(entrants: Entrants, dtype: str, sets: Sequence[Operands], effort: float) -> Json:
    field = {
        f"{name}/{view}": replace(contender, offsets=offsets)
        for name, contender in [("vectune", entrants.tuned(dtype, "cold")), ("torch", TORCH_ADD)]
        for view, offsets in VIEWS.items()
    }
    result = entrants.track.race(field, sets, "cold", effort * OFFSET_SECONDS)
    return {"dtype": dtype, "n": sets[0].n, **asdict(result)}


def race_size(entrants: Entrants, record: Record, dtype: str, n: int, effort: float) -> None:
    sets = allocate(dtype, n)
    said = []
    for mode in ["cold", "warm", "read_flush"] if dtype == STUDIED_DTYPE else ["cold", "warm"]:
        with record.step(f"{dtype} {mode} {size_name(n)}"):
            cell = race_cell(entrants, record, dtype, mode, sets, effort)
            record.data["cells"].append(cell)
            said.append(f"{mode} {interval(cell['speedup'])} {cell['verdict']}")
    if n == OFFSET_N and dtype in OFFSET_DTYPES:
        with record.step(f"{dtype} offset views"):
            record.data["views"].append(race_views(entrants, dtype, sets, effort))
    record.progress(f"{dtype} {size_name(n)}: {', '.join(said)}")


def parse_arguments() -> argparse.Namespace:
    parser = race_parser(__doc__)
    sizes = {size_name(n): n for n in SIZES}
    add_choices(parser, "--dtypes", C_TYPES)
    add_choices(parser, "--sizes", sizes)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    arguments.sizes = sorted(sizes[name] for name in arguments.sizes)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if not torch.cuda.is_available():
        sys.exit("this benchmark needs an NVIDIA GPU")
    record = Record(arguments.out, "kernels")
    record.note_host(arguments.vectune)
    record.data |= {"gpu": torch.cuda.get_device_name(), "cells": [], "views": []}
    with tempfile.TemporaryDirectory() as folder, record.step("setting up"):
        vectune = Vectune(arguments.vectune.resolve(), arguments.db)
        builder = Builder(Path(folder), gpu_arch())
        entrants = Entrants(vectune, builder, record, arguments.dtypes, arguments.sizes)
        record.progress("built")
        for dtype in arguments.dtypes:
            for n in arguments.sizes:
                with record.step(f"{dtype} {size_name(n)}"):
                    race_size(entrants, record, dtype, n, arguments.effort)
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
