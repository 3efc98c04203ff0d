"""Runs Kernel Tuner in a process of its own for bench/own_tuning.py: ORDER.json RESULT.json."""

import json
import random
import re
import sys
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import kernel_tuner
import numpy as np
from harness.own_job import OwnJob
from harness.tool import Json

BLOCK = ["block_size_x", "block_size_y", "block_size_z"]
PHASES = ["compile", "verification", "benchmark"]
KINDS = {"i": "int", "u": "uint", "f": "float"}
SEEDS = range(9)


def argument_and_answer(job: OwnJob, argument: Json) -> tuple[Any, Any]:
    if "value" in argument:
        value, dtype = argument["value"], argument["type"]
        number = job.value(value, {}) if isinstance(value, str) else value
        return np.dtype(KINDS[dtype[0]] + dtype[1:]).type(number), None
    answer = np.load(job.file(argument["expect"])) if "expect" in argument else None
    start = np.load(job.file(argument["file"])) if "file" in argument else np.zeros_like(answer)
    return start, answer


def tuning_arguments(job: OwnJob, order: Json) -> Json:
    """All that is not named here stays at Kernel Tuner's default."""
    # It takes a block's sides from parameters, so one that is worked out becomes a parameter.
    configs = [
        config | dict(zip(BLOCK, job.values("block", config), strict=False))
        for config in order["configs"]
    ]
    space = {name: sorted({config[name] for config in configs}) for name in configs[0]}
    allowed = {tuple(config.values()) for config in configs}

    def is_allowed(config: Json) -> bool:
        return tuple(config[name] for name in space) in allowed

    pairs = [argument_and_answer(job, argument) for argument in job.table["arguments"]]
    answers = [answer for _, answer in pairs]
    rms = min(np.sqrt(np.mean(np.square(a, dtype=float))) for a in answers if a is not None)
    template_arguments = re.findall(r"\w+", job.table["kernel"])
    return {
        "kernel_name": job.table["kernel"],
        "kernel_source": job.file(job.table["source"]).read_text(),
        "problem_size": lambda config: job.values("grid", config),
        **{f"grid_div_{side}": 1 for side in "xyz"},
        "smem_args": {"size": lambda config: job.value(job.table.get("shared", 0), config)},
        "arguments": [start for start, _ in pairs],
        "answer": answers,
        "atol": job.table.get("tolerance", 1e-5) * rms,
        "tune_params": space,
        "restrictions": is_allowed,
        "defines": {name: name for name in job.table["space"] if name not in template_arguments},
        "lang": order["backend"],
        "compiler_options": order["flags"],
        "cache": order["cache"],
        "quiet": True,
    }


def seconds_of(results: list[Json]) -> dict[str, float]:
    return {phase: sum(row[f"{phase}_time"] for row in results) / 1000 for phase in PHASES}


def tune(job: OwnJob, arguments: Json) -> Json:
    results, environment = kernel_tuner.tune_kernel(**arguments)
    return {
        "version": kernel_tuner.__version__,
        "configs": len(results),
        "failed": sum("__error__" in row for row in results),
        "phase_seconds": seconds_of(results),
        "config": {name: environment["best_config"][name] for name in job.table["space"]},
        "time_us": 1000 * environment["best_config"]["time"],
    }


def replay(arguments: Json, strategy: str) -> Json:
    """The medians of a strategy's runs over the times that brute force has left in the cache."""
    runs = []
    for seed in SEEDS:
        random.seed(seed)
        np.random.seed(seed)
        results, environment = kernel_tuner.tune_kernel(
            **arguments, strategy=strategy, simulation_mode=True
        )
        tried = {tuple(row[name] for name in arguments["tune_params"]) for row in results}
        seconds, time_ms = environment["simulated_time"] / 1000, environment["best_config"]["time"]
        runs.append({"configs": len(tried), "seconds": seconds, "time_us": 1000 * time_ms})
    return {"strategy": strategy} | {key: median(run[key] for run in runs) for key in runs[0]}


# CuPy cuts a card's UUID short at a zero byte, and Kernel Tuner, which only logs it, then stops.
@mock.patch("kernel_tuner.backends.cupy.uuid", mock.Mock())
def main() -> None:
    order = json.loads(Path(sys.argv[1]).read_text())
    job = OwnJob.read(Path(order["job"]))
    arguments = tuning_arguments(job, order)
    answer = replay(arguments, order["replay"]) if order["replay"] else tune(job, arguments)
    Path(sys.argv[2]).write_text(json.dumps(answer, default=lambda number: number.item()))


if __name__ == "__main__":
    main()
