"""Runs programs under compute-sanitizer."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import run

FOUND_ERRORS = 86
TOOL_OPTIONS = {"memcheck": ["--padding", "256"], "racecheck": []}


def sanitized(jobs, env=None):
    """From each job's tool and further words, its finished command. They run side by side."""
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not on the PATH")

    def sanitize(job):
        tool, *words = job
        options = ["--tool", tool, "--error-exitcode", FOUND_ERRORS, "--print-limit", 3]
        return run("compute-sanitizer", *options, *TOOL_OPTIONS[tool], *words, env=env)

    with ThreadPoolExecutor(len(jobs)) as pool:
        done = dict(zip(jobs, pool.map(sanitize, jobs.values()), strict=True))
    if any("Device not supported" in each.stdout for each in done.values()):
        pytest.skip("compute-sanitizer does not support this device")
    return done
