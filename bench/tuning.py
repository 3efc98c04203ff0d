#!/usr/bin/env python3
"""Measures how fast vectune tunes. It writes JSON and prints Markdown.

Parts:
  default  wall time and peak host memory of the default job
  rival    configs a second against Kernel Tuner, and both winners timed again
  seeds    five separate runs, and their winners timed head to head
  query    latency on a database of a million trials (needs no GPU)

`rival` and `seeds` need nvcc and torch, and `rival` also kernel-tuner and CuPy.
"""

import os
import sys
import tempfile
from pathlib import Path

from harness import rival
from harness.arguments import add_choices, base_parser
from harness.fresh_run import default_job, tune
from harness.query_latency import query_latency
from harness.record import Record
from harness.tuning_tables import TUNERS, tuning_report

PARTS = ["default", "rival", "seeds", "query"]
SEEDS = range(1, 6)
SEED_SIZES = [2**24, 2**28]


def run_rivals(vectune: Path, folder: Path, record: Record) -> None:
    part = record.data["rival"] = {"n": rival.N, "space": rival.SPACE_SIZE, "rematch": {}}
    with record.step("vectune on the shared space"):
        part["vectune"] = rival.run_vectune(vectune, folder)
    with record.step("Kernel Tuner"):
        part["kernel_tuner"] = theirs = rival.run_kernel_tuner(vectune, folder)
        record.data["versions"]["kernel-tuner"] = theirs["version"]


def run_seeds(vectune: Path, folder: Path, record: Record) -> None:
    record.data["seeds"] = [{"n": n, "winners": {}} for n in SEED_SIZES]
    for seed in SEEDS:
        with record.step(f"tuning with seed {seed}"):
            sizes = ",".join(map(str, SEED_SIZES))
            answer = tune(vectune, folder, "--cache", "cold", "--sizes", sizes, "--seed", seed)
            winners = {result["measured"]["n"]: result["config"] for result in answer["results"]}
            for size in record.data["seeds"]:
                size["winners"][str(seed)] = winners[size["n"]]


def time_winners(vectune: Path, folder: Path, record: Record) -> None:
    rivals, sizes = record.data.get("rival", {}), record.data.get("seeds", [])
    pair = {name: rivals[name]["config"] for name in TUNERS if name in rivals}
    configs = [*pair.values(), *(config for size in sizes for config in size["winners"].values())]
    if not configs:
        return
    from harness.rematch import Rematch  # Needs torch, which the other parts do without.

    rematch = Rematch(vectune, folder, record, configs)
    for mode in ["cold", "warm"] if len(pair) == len(TUNERS) else []:
        with record.step(f"timing both tuners' winners {mode}"):
            rivals["rematch"][mode] = rematch.race(pair, rival.N, mode)
    for size in sizes:
        with record.step(f"timing the winners for n = {size['n']}"):
            size["rematch"] = rematch.race(size["winners"], size["n"], "cold")


def main() -> int:
    parser = base_parser(__doc__)
    add_choices(parser, "--parts", PARTS)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    parts, vectune = arguments.parts, arguments.vectune.resolve()

    record = Record(arguments.out, "tuning")
    record.note_host(vectune)
    record.data["cores"] = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "default" in parts:
            record.progress("the default job")
            with record.step("the default job"):
                record.data["default"] = default_job(vectune, folder)
        if "rival" in parts:
            record.progress("against Kernel Tuner")
            run_rivals(vectune, folder, record)
        if "seeds" in parts:
            record.progress("separate runs")
            run_seeds(vectune, folder, record)
        # Last on the GPU: from here on this process holds a context, which a tuner would notice.
        with record.step("timing the winners again"):
            time_winners(vectune, folder, record)
        if "query" in parts:
            record.progress("query latency")
            with record.step("query latency"):
                record.data["query"] = query_latency(vectune, folder)
    print(tuning_report(record.data))
    return 1 if record.data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
