#!/usr/bin/env python3
"""Tunes a job for an own kernel with vectune and with Kernel Tuner, and races their winners.

It writes JSON and prints Markdown. The job is one launch at one shape, whose scalars have a `type`
and whose arrays have a `file` and an `expect`. It needs Python 3.11, kernel-tuner, CuPy and
cuda-bindings.
"""

import json
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path

from harness.arguments import base_parser
from harness.fresh_run import empty_caches, tune
from harness.own_job import OwnJob
from harness.own_tables import own_tuning_report
from harness.record import Record
from harness.tool import BENCH, Json, config_text, run

# Kernel Tuner launches again and again on the same arrays, and does not flush L2.
STATE = ["--cache", "warm"]
BACKENDS = ["nvcuda", "cupy"]
TRIAL_CONFIGS = 4
STRATEGY = "genetic_algorithm"
PATIENCE_S = 600
# A replay takes seconds, but on a space smaller than its population it never ends.
REPLAY_PATIENCE_S = 30


def run_vectune(vectune: Path, job: OwnJob, folder: Path) -> Json:
    answer = tune(vectune, folder, job.path, *STATE, db=folder / "results.db")
    (result,) = answer["results"]
    return {
        "configs": result["candidates"],
        "failed": sum(result["failures"].values()),
        "seconds": answer["wall_seconds"],
        "config": result["config"],
    }


def run_kernel_tuner(order: Json, folder: Path) -> Json:
    own = Path(tempfile.mkdtemp(dir=folder))
    (own / "order.json").write_text(json.dumps({"cache": None, "replay": None} | order))
    command = [BENCH / "run_kernel_tuner_on_job.py", own / "order.json", own / "result.json"]
    environment = empty_caches(own)
    start = time.perf_counter()
    patience_s = REPLAY_PATIENCE_S if order.get("replay") else PATIENCE_S
    run(sys.executable, *command, env=environment, timeout_s=patience_s)
    seconds = time.perf_counter() - start
    answer: Json = json.loads((own / "result.json").read_text())
    return {"seconds": seconds} | answer


def quickest_backend(order: Json, backends: list[str], folder: Path, record: Record) -> str:
    """By the seconds that each spends on a config, in a trial that counts for neither tuner."""
    few = order["configs"][:: max(1, len(order["configs"]) // TRIAL_CONFIGS)][:TRIAL_CONFIGS]
    pace: dict[str, float] = record.data.setdefault("backend_seconds", {})
    for backend in backends:
        with record.step(f"trying Kernel Tuner's {backend} backend"):
            trial = run_kernel_tuner(order | {"backend": backend, "configs": few}, folder)
            pace[backend] = sum(trial["phase_seconds"].values()) / trial["configs"]
    return min(pace, key=lambda backend: pace[backend])


def race(vectune: Path, job: OwnJob, folder: Path, ours: Json, theirs: Json) -> Json:
    """Fresh samples of both, interleaved."""
    db = ["--db", folder / "results.db", "--no-shipped"]
    given = ["--config", config_text(theirs)]
    text = run(vectune, "bench", job.path, *STATE, *db, *given, "--json", env=empty_caches(folder))
    (result,) = json.loads(text)["results"]
    timed = {}
    for name, config in {"vectune": ours, "kernel_tuner": theirs}.items():
        runner = next(each for each in result["runners"] if each["config"] == config)
        if runner["measured"] is None:
            raise RuntimeError(f"{config_text(config)}: {runner['status']}, {runner['detail']}")
        timed[name] = runner["measured"]
    return timed


def main() -> int:
    parser = base_parser(__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument(
        "--nvrtc-flags",
        default="--std=c++17",
        help="for Kernel Tuner, in place of the job's flags; default: %(default)s",
    )
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=BACKENDS)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    arguments = parser.parse_args()
    vectune = arguments.vectune.resolve()
    try:
        job = OwnJob.read(arguments.job.resolve())
        configs = job.configs()
    except (OSError, ValueError, KeyError, NameError) as error:
        parser.error(f"{arguments.job}: {error}")

    record = Record(arguments.out, "own_tuning")
    record.note_host(vectune)
    data = record.data
    data |= {"cores": len(os.sched_getaffinity(0)), "space": len(configs)}
    data |= {"kernel": job.table["kernel"], "extents": job.extents}
    order = {"job": str(job.path), "configs": configs, "flags": shlex.split(arguments.nvrtc_flags)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record.progress(f"vectune, on {len(configs)} configs")
        with record.step("vectune"):
            data["vectune"] = run_vectune(vectune, job, folder)
        record.progress("Kernel Tuner")
        with record.step("Kernel Tuner"):
            data["backend"] = quickest_backend(order, arguments.backends, folder, record)
            order |= {"backend": data["backend"], "cache": str(folder / "cache.json")}
            data["kernel_tuner"] = run_kernel_tuner(order, folder)
            data["versions"]["kernel-tuner"] = data["kernel_tuner"]["version"]
        if "vectune" in data and "kernel_tuner" in data:
            record.progress("both winners")
            with record.step("timing both winners"):
                winners = data["vectune"]["config"], data["kernel_tuner"]["config"]
                data["rematch"] = race(vectune, job, folder, *winners)
            with record.step(f"replaying {STRATEGY}"):
                data["replay"] = run_kernel_tuner(order | {"replay": STRATEGY}, folder)
    print(own_tuning_report(data))
    return 1 if data["errors"] else 0


if __name__ == "__main__":
    sys.exit(main())
