"""Runs vectune and other programs."""

import importlib.util
import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

BENCH = Path(__file__).resolve().parent.parent
DEFAULT_VECTUNE = BENCH.parent / "build" / "vectune"
ORIGIN_KEYS = ["config", "match", "source", "stale"]  # Of a winner, to be kept with its times.

Json = dict[str, Any]


def run(*command: object, env: Mapping[str, str] | None = None, timeout_s: float = 120) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=env, timeout=timeout_s)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed: {(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def config_text(config: Json) -> str:
    return ",".join(f"{key}={value}" for key, value in config.items())


@dataclass(frozen=True)
class Vectune:
    binary: Path
    db: Path | None = None
    op: tuple[str, ...] = ()  # The flags that name an op other than add.

    def _run(self, command: str, dtype: str, cache: str | None, *options: object) -> str:
        """With no cache state, the answer is the all-rounder."""
        db = ["--db", self.db] if self.db else []
        what = [*self.op, "--dtype", dtype, *(["--cache", cache] if cache else [])]
        return run(self.binary, command, *options, *what, *db)

    def winner(self, gpu: str, dtype: str, cache: str | None, n: int | str) -> Json:
        """The result of `query`. Naming the GPU spares each call the driver's start-up."""
        text = self._run("query", dtype, cache, n, "--gpu", gpu, "--json")
        results: list[Json] = json.loads(text)["results"]
        (exact,) = (result for result in results if result["gpu"] == gpu)
        return exact

    def header(self, name: str, dtype: str, cache: str, config: Json | None = None) -> str:
        chosen = ["--config", config_text(config)] if config else []
        return self._run("export", dtype, cache, "--name", name, *chosen)

    def tuned_header(self, name: str, gpu: str, dtype: str, cache: str | None) -> str:
        return self._run("export", dtype, cache, "--name", name, "--gpu", gpu)

    def tune_if_new(self, gpu: str, dtype: str, cache: str, shape: str) -> None:
        with suppress(RuntimeError):  # The op has no result at all.
            if self.winner(gpu, dtype, cache, shape)["match"] == "exact":
                return
        where = "--shapes" if "x" in shape else "--sizes"
        self._run("tune", dtype, cache, where, shape, "--idle-processes", 1)

    def write(
        self, path: Path, form: str, dtype: str, *options: object, cache: str | None = "cold"
    ) -> Path:
        """A state's winners, exported to a file."""
        self._run("export", dtype, cache, "--format", form, "-o", path, *options)
        return path

    def kernel(self, dtype: str, cache: str, *options: object) -> Json:
        text = self._run("export", dtype, cache, "--format", "kernel", "--json", *options)
        answer: Json = json.loads(text)
        return answer
