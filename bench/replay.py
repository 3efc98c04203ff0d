#!/usr/bin/env python3
"""Runs `vectune replay` on recorded spaces over many seeds, and prints the regrets as Markdown."""

import argparse
import csv
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.stats import middle_mean

Config = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Case:
    candidates: int
    launches: int
    statistic: str = "median"
    target_percent: float | None = None


CASES = {
    "add_f16_h100_2p22": Case(400, 3000, "median", 0.8),
    "add_f16_h100_2p24": Case(400, 3000, "median", 0.35),
    "add_f16_h100_2p28": Case(400, 3000, "median", 0.05),
    "convolution_a100": Case(200, 1400, "mean", 3),
    "pnpoly_rtx3090": Case(200, 1400, "mean", 0.1),
}
OTHER_SPACES = Case(400, 3000)


def true_times(space: Path) -> dict[Config, float]:
    times = {}
    with space.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            samples = [float(word) for word in row.pop("samples_us").split()]
            if samples:
                times[frozenset(row.items())] = middle_mean(samples)
    return times


def choose(binary: Path, space: Path, case: Case, seed: int) -> Config:
    command = [str(binary.absolute()), "replay", str(space), "--json", "--seed", str(seed)]
    command += ["--candidates", str(case.candidates), "--launches", str(case.launches)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{space.name}, seed {seed}: {run.stderr.strip()}")
    answer = json.loads(run.stdout)
    if answer["candidates"] > case.candidates or answer["launches"] > case.launches:
        sys.exit(f"{space.name}, seed {seed}: the search went over its limits: {answer}")
    return frozenset((name, str(value)) for name, value in answer["config"].items())


def regrets_percent(binary: Path, space: Path, case: Case, seeds: int, jobs: int) -> list[float]:
    with ThreadPoolExecutor(jobs) as pool:
        chosen = list(pool.map(partial(choose, binary, space, case), range(seeds)))
    times = true_times(space)
    best = min(times.values())
    return sorted(100 * (times[config] / best - 1) for config in chosen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Exits 1 if a target is missed.")
    parser.add_argument("binary", type=Path, help="the vectune program")
    parser.add_argument("spaces", type=Path, help="a folder of recorded spaces (*.csv)")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1, help="replays to run at once")
    args = parser.parse_args()
    spaces = sorted(args.spaces.glob("*.csv"))
    if not args.binary.is_file():
        parser.error(f"{args.binary} is not a file: build vectune first")
    if not spaces:
        parser.error(f"{args.spaces} holds no .csv file")
    if args.seeds < 1 or args.jobs < 1:
        parser.error("--seeds and --jobs must be at least 1")

    print("| Space | Candidates | Launches | Median regret | Mean | 90th percentile | Target |")
    print("|---|--:|--:|--:|--:|--:|---|")
    missed = False
    for space in spaces:
        case = CASES.get(space.stem, OTHER_SPACES)
        regrets = regrets_percent(args.binary, space, case, args.seeds, args.jobs)
        figures = {
            "median": statistics.median(regrets),
            "mean": statistics.fmean(regrets),
            "90th percentile": regrets[len(regrets) * 9 // 10],
        }
        verdict = "none"
        if case.target_percent is not None:
            met = figures[case.statistic] <= case.target_percent
            missed |= not met
            verdict = f"{case.statistic} ≤ {case.target_percent}%: {'met' if met else 'missed'}"
        cells = [f"`{space.stem}`", str(case.candidates), str(case.launches)]
        cells += [f"{figure:.3f}%" for figure in figures.values()]
        print(f"| {' | '.join(cells)} | {verdict} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
