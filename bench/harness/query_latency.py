"""How long `query` takes on a large database of invented trials."""

import itertools
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from .tool import Json, config_text, run

GPU = "Synthetic Benchmark GPU"
TRIALS = 1_000_000
TRIALS_PER_RACE = 130
SEARCH_RACES = 4
FINALISTS = 8
QUERIES = 41
PROBLEMS = list(
    itertools.product(["f16", "bf16", "f32", "f64", "i32"], ["cold", "warm"], range(10, 29))
)
SPACE: dict[str, list[object]] = {
    "kernel": ["plain"],
    "vec_bytes": [8, 16],
    "unroll": [1, 2, 4],
    "block": [64, 128, 192, 256, 384, 512, 768, 1024],
    "waves": [0, 1, 2, 4],
    "load": ["default", "cg", "cs", "nc", "na", "na256"],
    "store": ["default", "cs", "wt", "na"],
    "prefetch_kib": [0],
    "resident": [0],
    "dependent": ["off"],
}
DEVICE = {
    "gpu": GPU,
    "arch": 90,
    "sm_count": 100,
    "bus_bits": 4096,
    "memory_bytes": 1 << 36,
    "l2_bytes": 1 << 25,
    "sm_clock_mhz": 1500,
    "memory_clock_mhz": 2000,
}


def races(configs: list[str], rng: random.Random) -> Iterator[Json]:
    """One run over all the problems: some rounds of search on each, then a verdict."""
    for dtype, cache, power in PROBLEMS:
        time_us = round(4 + 2**power / 4e5, 3)
        problem = {"op": "add", "dtype": dtype, "cache": cache, "n": 2**power}
        for kind in ["search"] * SEARCH_RACES + ["verdict"]:
            chosen = rng.sample(configs, TRIALS_PER_RACE if kind == "search" else FINALISTS)
            trials = [[config, "ok", "", [time_us] * 5] for config in chosen]
            standings = [[config, [time_us] * 3, [1, 1, 1], 8] for config in chosen]
            ranked = standings if kind == "verdict" else []
            yield problem | {"kind": kind, "standings": ranked, "trials": trials}


def write_dump(path: Path) -> int:
    """Returns the number of trials, which is TRIALS rounded up to whole runs."""
    points = itertools.product(*SPACE.values())
    configs = [config_text(dict(zip(SPACE, point, strict=True))) for point in points]
    software = dict.fromkeys(["driver", "compiler", "method", "version"], "synthetic")
    rng = random.Random(0)
    runs = race_count = trials = 0
    with path.open("w") as dump:
        print(json.dumps({"format": "vectune-dump", "version": 1}), file=dump)
        while trials < TRIALS:
            runs += 1
            run_id, date = f"{runs:016x}", f"{2000 + runs}-01-01T00:00:00.000Z"
            head = {"type": "run", "id": run_id, "date": date}
            print(json.dumps(head | DEVICE | software), file=dump)
            for sequence, race in enumerate(races(configs, rng)):
                head = {"type": "race", "run": run_id, "date": date, "source": "0" * 16}
                rest = {"sequence": sequence, "scope": "", "warnings": []}
                print(json.dumps(head | rest | race), file=dump)
                race_count += 1
                trials += len(race["trials"])
        print(json.dumps({"type": "end", "runs": runs, "races": race_count}), file=dump)
    return trials


def query_latency(vectune: Path, folder: Path) -> Json:
    """The whole process is timed, with the database in the page cache."""
    dump, db = folder / "synthetic.jsonl", folder / "synthetic.db"
    found: Json = {"trials": write_dump(dump)}
    run(vectune, "db", "import", dump, "--db", db, timeout_s=300)
    found["database_mib"] = db.stat().st_size / 2**20
    for key, options in [("own_ms", ["--no-shipped"]), ("with_shipped_ms", [])]:
        times_ms = []
        for _ in range(QUERIES):
            start = time.perf_counter()
            answer = run(vectune, "query", "1e7", "--gpu", GPU, "--db", db, "--json", *options)
            times_ms.append(1000 * (time.perf_counter() - start))
            if [result["gpu"] for result in json.loads(answer)["results"]] != [GPU]:
                raise RuntimeError(f"query gave another answer than expected: {answer}")
        found[key] = {"median": median(times_ms), "most": max(times_ms)}
    return found
