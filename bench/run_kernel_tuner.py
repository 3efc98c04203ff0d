"""Runs Kernel Tuner in a process of its own for bench/tuning.py: JOB.json RESULT.json."""

import json
import sys
import time
from pathlib import Path
from unittest import mock

import kernel_tuner
import numpy as np

CONFIG_TIMES_MS = ["compile_time", "benchmark_time", "framework_time", "strategy_time"]


# CuPy cuts a card's UUID short at a zero byte, and Kernel Tuner, which only logs it, then stops.
@mock.patch("kernel_tuner.backends.cupy.uuid", mock.Mock())
def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    random = np.random.default_rng()
    arrays = [random.random(job["n"], dtype=np.float32).astype(np.float16) for _ in range(3)]
    start = time.perf_counter()
    # Random sampling spends no time on choosing and repeats no config, so it gets through the most.
    results, environment = kernel_tuner.tune_kernel(
        "add_f16",
        job["source"],
        arrays[0].nbytes,
        [*arrays, np.uint64(job["n"])],
        job["parameters"],
        grid_div_x=job["tile_bytes"],
        lang="cupy",
        compiler_options=["--std=c++17"],
        strategy="random_sample",
        strategy_options={"fraction": 1.0, "time_limit": job["seconds"]},
        quiet=True,
    )
    seconds = time.perf_counter() - start
    done = [result for result in results if result]
    answer = {
        "version": kernel_tuner.__version__,
        "configs": len(done),
        "seconds": seconds,
        "search_seconds": sum(row.get(key, 0) for row in done for key in CONFIG_TIMES_MS) / 1000,
        "config": {name: environment["best_config"][name] for name in job["parameters"]},
    }
    Path(sys.argv[2]).write_text(json.dumps(answer, default=lambda number: number.item()))


if __name__ == "__main__":
    main()
