"""Runs a tuner from nothing, and watches its time and memory."""

import json
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from .tool import Json, run

POLL_S = 0.2


def empty_caches(folder: Path) -> dict[str, str]:
    """An environment in which no compiler finds earlier work."""
    names = ["XDG_CACHE_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR"]
    return os.environ | {name: tempfile.mkdtemp(dir=folder) for name in names}


def descendants(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            parent = int(stat.read_text().rpartition(")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    found = list(children.get(root, []))
    for pid in found:
        found += children.get(pid, [])
    return found


def memory_kib(pids: list[int]) -> dict[str, int]:
    """Rss counts a shared library once for each process. Pss counts it once in all."""
    total = {"Rss": 0, "Pss": 0}
    for pid in pids:
        with suppress(OSError):
            for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
                key, _, value = line.partition(":")
                if key in total:
                    total[key] += int(value.split()[0])
    return total


def tune(vectune: Path, folder: Path, *options: object, db: Path | None = None) -> Json:
    """What `tune --json` prints, and `wall_seconds`."""
    db = db or Path(tempfile.mkdtemp(dir=folder)) / "results.db"
    command = [vectune, "tune", *options, "--db", db, "--no-shipped", "--json"]
    environment = empty_caches(folder)
    start = time.perf_counter()
    answer: Json = json.loads(run(*command, env=environment))
    return answer | {"wall_seconds": time.perf_counter() - start}


def default_job(vectune: Path, folder: Path) -> Json:
    peak = {"Rss": 0, "Pss": 0}
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(POLL_S):
            for key, kib in memory_kib(descendants(os.getpid())).items():
                peak[key] = max(peak[key], kib)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        answer = tune(vectune, folder)
    finally:
        finished.set()
        watcher.join()
    return answer | {f"peak_{key.lower()}_mib": kib / 1024 or None for key, kib in peak.items()}
