#!/usr/bin/env python3
"""Checks and scores vectune's GPU MODE submissions as the leaderboard does, beside their peers.

Boards:
  add  vectoradd_v2, against torch.add(out=) and the usual entry
  sum  vectorsum_v2, against torch.sum and CUB

One score is too coarse for a gap of 0.3%, so entries are timed in interleaved rounds: in the
board's benchmark mode, and in its ranked mode, where a call's host time is recorded too. It needs a
GPU with stored results for the ranked sizes, nvcc, ninja and torch. It writes JSON and prints
Markdown.
"""

import os
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
from harness.arguments import add_choices, race_parser
from harness.board_entries import (
    TORCH_ENTRIES,
    cub_entry,
    submission,
    target_local_gpu,
    usual_entry,
)
from harness.board_rules import BOARDS, Board, Entry, fill_l2, ranked_call_us, score_us
from harness.board_tables import board_report
from harness.native import Builder, cub_version
from harness.operands import allocations
from harness.record import Record
from harness.rounds import by_contender, interleave, rounds_for
from harness.stats import MOST_ALLOCATIONS, middle_mean
from harness.tool import ORIGIN_KEYS, Json, Vectune
from harness.track import race_record

SECONDS = {"add": 3.0, "sum": 2.0}
RANKED_SECONDS = {"add": 12.0, "sum": 3.0}
FEWEST_ROUNDS = 2
SEED = 1


def build_only(vectune: Vectune, keys: list[str], folder: Path) -> None:
    gpu, _ = target_local_gpu()
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(submission, vectune, gpu, key, folder) for key in keys]
        for build in builds + ([pool.submit(usual_entry)] if "add" in keys else []):
            build.result()


def build_fields(
    vectune: Vectune, keys: list[str], folder: Path, record: Record
) -> dict[str, dict[str, Entry]]:
    """What fails to build is recorded as an error and is missing from its field."""
    gpu, arch = target_local_gpu()
    builder = Builder(folder, arch)
    fields = {key: {"torch": TORCH_ENTRIES[key]} for key in keys}
    with ThreadPoolExecutor() as pool:
        ours = {key: pool.submit(submission, vectune, gpu, key, folder) for key in keys}
        if "add" in keys:
            usual = pool.submit(usual_entry)
        if "sum" in keys:
            with record.step("building cub_reduce"):
                cub = builder.helper("cub_reduce")
                fields["sum"]["cub"] = cub_entry(cub)
                record.data["versions"]["cub"] = cub_version(cub)
        if "add" in keys:
            with record.step("building the usual entry"):
                fields["add"]["leaderboard"] = usual.result()
        for key, field in fields.items():
            with record.step(f"building the submission for {key}"):
                field["vectune"] = field["twin"] = ours[key].result()
    return fields


def race(key: str, field: dict[str, Entry], record: Record, effort: float) -> Json:
    """Entries that fail a check are reported and left out."""
    board = BOARDS[key]
    random.seed(SEED)
    torch.manual_seed(SEED)
    tests = [board.make(size) for size in board.test_sizes]
    sets = allocations(partial(board.make, board.ranked_size), board.ranked_bytes)
    passed = {}
    for name, entry in field.items():
        with record.step(f"checking {name} for {board.name}"):
            for data in [*tests, *sets]:
                board.check(entry, data)
            passed[name] = entry

    for _ in range(1000):  # Brings the clocks up.
        fill_l2()
    scores_us = [
        interleave(
            {name: partial(score_us, entry, data) for name, entry in passed.items()},
            rounds_for(effort * SECONDS[key] / len(sets), FEWEST_ROUNDS),
        )
        for data in sets
    ]
    return {
        "op": key,
        "title": f"`{board.name}`",
        "dtype": board.dtype,
        "n": board.ranked_n,
        "checked_sizes": [*board.test_sizes, board.ranked_size],
        "times_us": by_contender(scores_us),
    }


def race_ranked(board: Board, field: dict[str, Entry], seconds: float) -> Json:
    """Every call has new arrays, so an observation is a stretch of rounds. The GPU's time is a
    plain mean, as the board's is: a call that the host held up counts in full."""
    gpu_us, host_us, rounds = [], [], 0
    for entry in field.values():  # The allocator gets its blocks.
        ranked_call_us(board, entry)
    for _ in range(MOST_ALLOCATIONS):
        calls: dict[str, list[tuple[float, float]]] = {name: [] for name in field}
        for _ in rounds_for(seconds / MOST_ALLOCATIONS, FEWEST_ROUNDS):
            rounds += 1
            for name in random.sample(list(field), len(field)):
                calls[name].append(ranked_call_us(board, field[name]))
        gpu_us.append({name: fmean(gpu for gpu, _ in own) for name, own in calls.items()})
        host_us.append(
            {name: middle_mean([host for _, host in own]) for name, own in calls.items()}
        )
    return {"times_us": by_contender(gpu_us), "host_us": by_contender(host_us), "samples": rounds}


def race_boards(
    vectune: Vectune, keys: list[str], folder: Path, record: Record, effort: float
) -> None:
    fields = build_fields(vectune, keys, folder, record)
    record.progress("built")
    for key, field in fields.items():
        with record.step(BOARDS[key].name):
            cell = race(key, field, record, effort)
            record.data["cells"].append(cell)
            record.progress(f"{BOARDS[key].name}, benchmark mode")
            with record.step(f"{BOARDS[key].name}, ranked mode"):
                passed = {name: field[name] for name in cell["times_us"]}
                cell["ranked"] = race_ranked(BOARDS[key], passed, effort * RANKED_SECONDS[key])
            tool = replace(vectune, op=("--op", key))
            winner = tool.winner(record.data["gpu"], cell["dtype"], "cold", cell["n"])
            cell |= {name: winner[name] for name in ORIGIN_KEYS}
        record.progress(f"{BOARDS[key].name}, ranked mode")


def main() -> int:
    parser = race_parser(__doc__)
    add_choices(parser, "--boards", BOARDS)
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--out", type=Path, help="the JSON file to write")
    goal.add_argument(
        "--build-only",
        action="store_true",
        help="only build the entries into TORCH_EXTENSIONS_DIR, with no GPU context",
    )
    arguments = parser.parse_args()
    vectune = Vectune(arguments.vectune.resolve(), arguments.db)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.build_only:
            build_only(vectune, arguments.boards, Path(folder))
            return 0
        record = race_record(arguments.out, "board", vectune.binary)
        record.data["versions"]["torch"] = str(torch.__version__)
        with record.step("setting up"):
            race_boards(vectune, arguments.boards, Path(folder), record, arguments.effort)
    print(board_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
