"""Runs the real program in a folder of its own, against the stand-in driver."""

import csv
import io
import json
import os
import subprocess
import time
import zlib
from collections import namedtuple
from pathlib import Path

import pytest
from jobs import job_text, parse_config

GPU = "Acme Z1"
N = 4096
PATIENCE_S = 120
READERS = {"tune", "query", "export", "bench", "inspect", "compare"}

Launch = namedtuple("Launch", "kind entry block n address")
Trial = namedtuple("Trial", "config status detail samples_us")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Sandbox:
    def __init__(self, folder):
        self.folder = folder
        self.db = folder / "data" / "vectune" / "results.db"
        self.cache = folder / "cache" / "vectune"
        self.log = folder / "calls.log"
        self.script = {"gpus": [{"name": GPU}], "rules": []}  # See tests/standin/script.hpp.
        self.variables = {}
        self.shipped = False
        self.wrapper = []  # A command to run the program under.
        self._libraries = os.environ["TEST_STANDIN"]
        self._started = []
        self.cache.mkdir(parents=True)
        for part in ("kernels", "modules"):
            shared = Path(os.environ["TEST_COMPILE_CACHE"], part)
            shared.mkdir(parents=True, exist_ok=True)
            (self.cache / part).symlink_to(shared)

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()

    def rule(self, **rule):
        self.script["rules"].append(rule)

    def remove_driver(self):
        """The loader stops at a damaged library, and so never reaches a real one."""
        self._libraries = str(self.folder / "no-driver")
        os.mkdir(self._libraries)
        Path(self._libraries, "libcuda.so.1").touch()

    def use_own_compile_cache(self):
        for part in ("kernels", "modules"):
            (self.cache / part).unlink()

    def modules(self):
        """The content of each in the compile cache."""
        return [path.read_bytes() for path in (self.cache / "modules").iterdir()]

    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name != "VECTUNE_DB"}
        libraries = filter(None, [self._libraries, os.environ.get("LD_LIBRARY_PATH")])
        own = {
            "HOME": str(self.folder),
            "PATH": f"{Path(os.environ['TEST_NVCC']).parent}:{os.environ['PATH']}",
            "XDG_DATA_HOME": str(self.folder / "data"),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "LD_LIBRARY_PATH": ":".join(libraries),
            "STANDIN_SCRIPT": json.dumps(self.script | {"log": str(self.log)}),
            # On a host with a GPU, the program remembers the local model until this changes.
            "CUDA_VISIBLE_DEVICES": f"none-{zlib.crc32(repr(self.script['gpus']).encode())}",
        }
        return inherited | own | self.variables

    def start(self, *arguments, **streams):
        words = [str(argument) for argument in arguments]
        reads_results = bool(READERS.intersection(words[:1])) or words[1:2] == ["list"]
        if reads_results and not self.shipped:
            words.append("--no-shipped")
        process = subprocess.Popen(
            [*self.wrapper, os.environ["TEST_BINARY"], *words],
            cwd=self.folder,
            env=self.environment(),
            encoding="utf-8",
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams,
        )
        self._started.append(process)
        return process

    def run(self, *arguments, status=0, stdin=None):
        """Checks the exit status. `stderr` and `calls` then tell of this command alone."""
        self.log.unlink(missing_ok=True)
        process = self.start(*arguments)
        stdout, self.stderr = process.communicate(stdin, timeout=PATIENCE_S)
        assert process.returncode == status, self.stderr
        return stdout

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status))

    def error(self, *arguments, status=2):
        """The message of a command that must fail and print no result."""
        assert self.run(*arguments, status=status) == ""
        assert "error: " in self.stderr
        return self.stderr

    def job(self, **space):
        text = job_text(**space)
        path = self.folder / f"job-{zlib.crc32(text.encode())}.toml"
        path.write_text(text)
        return path

    def tune(self, *flags, sizes=N, status=0, **space):
        return self.json("tune", self.job(**space), "--sizes", sizes, *flags, status=status)

    def winner(self, *flags, **space):
        """Tunes one problem, and returns its result."""
        (result,) = self.tune(*flags, **space)["results"]
        return result

    def query(self, n=N, *flags):
        (result,) = self.json("query", n, *flags)["results"]
        return result

    def records(self, kind):
        """Of the database. It leaves `stderr` and `calls` as they are."""
        dump = self.start("db", "dump").communicate(timeout=PATIENCE_S)[0]
        return [line for line in map(json.loads, dump.splitlines()) if line.get("type") == kind]

    def csv_rows(self, *flags):
        return list(csv.DictReader(io.StringIO(self.run("db", "dump", "--format", "csv", *flags))))

    def trials(self):
        return [
            Trial(parse_config(config), *rest)
            for race in self.records("race")
            for config, *rest in race["trials"]
        ]

    def statuses(self, parameter="block"):
        """The latest status of each value's trials."""
        return {trial.config[parameter]: trial.status for trial in self.trials()}

    def calls(self):
        """The stand-in's log, each line as its words."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [line.split() for line in lines]

    def launches(self, *kinds):
        """`kinds` are some of check, launch (timed) and graph. All three if there is none."""
        return [
            Launch(words[0], words[1], *map(int, words[2:5]))
            for words in self.calls()
            if words[0] in (kinds or ("check", "launch", "graph"))
        ]


@pytest.fixture
def box(tmp_path):
    sandbox = Sandbox(tmp_path)
    yield sandbox
    sandbox.close()
