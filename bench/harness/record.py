"""A benchmark's JSON file."""

import json
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path

from .tool import Json, run


class Record:
    """Saved after every step, so that a failure loses only the step that failed."""

    def __init__(self, path: Path, kind: str) -> None:
        self._path = path
        self._start = time.monotonic()
        self.data: Json = {
            "version": 1,
            "kind": kind,
            "date": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "versions": {},
            "errors": [],
        }
        path.parent.mkdir(parents=True, exist_ok=True)

    def note_host(self, vectune: Path) -> None:
        """What the host cannot tell is left out."""
        with suppress(OSError, RuntimeError):
            query = ["--query-gpu=name,driver_version", "--format=csv,noheader"]
            first_gpu = run("nvidia-smi", *query).splitlines()[0]
            self.data["gpu"], self.data["versions"]["driver"] = first_gpu.rsplit(", ", 1)
        with suppress(OSError, RuntimeError):
            self.data["versions"]["nvcc"] = run("nvcc", "--version").split(", V")[1].split()[0]
        with suppress(OSError, RuntimeError):
            self.data["versions"]["vectune"] = run(vectune, "--version").split()[-1]

    def fail(self, message: str) -> None:
        print(f"error: {message}", file=sys.stderr)
        self.data["errors"].append(message)

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        """Records an exception as an error and goes on."""
        try:
            yield
        except Exception as error:
            if len(self.data["errors"]) < 3:
                traceback.print_exc(limit=-4)
            self.fail(f"{label}: {error}"[:1000])
        finally:
            self.data["seconds"] = round(time.monotonic() - self._start, 1)
            self._path.write_text(json.dumps(self.data) + "\n")

    def progress(self, message: str) -> None:
        print(f"{time.monotonic() - self._start:5.1f} s  {message}", file=sys.stderr, flush=True)
