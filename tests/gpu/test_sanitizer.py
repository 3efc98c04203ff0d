"""Exported headers are clean under compute-sanitizer."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from programs import parse_outcomes
from tools import run, transcript

FOUND_ERRORS = 86
TOOL_OPTIONS = {"memcheck": ["--padding", "256"], "racecheck": []}
CLEAN = [
    ("memcheck", "fast_math", "exact_allocations"),
    ("memcheck", "compute_80", "exact_allocations"),
    ("racecheck", "fast_math", "staged_tiles"),
]
PLANTED = ("memcheck", "fast_math", "planted_overread")


@pytest.fixture(scope="module")
def reports(programs):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not on the PATH")

    def sanitize(job):
        tool, build, check = job
        options = ["--tool", tool, "--error-exitcode", FOUND_ERRORS, "--print-limit", 3]
        command = [*options, *TOOL_OPTIONS[tool], programs.path(build), check]
        return run("compute-sanitizer", *command, timeout=60)

    jobs = [*CLEAN, PLANTED]
    with ThreadPoolExecutor(len(jobs)) as pool:
        done = dict(zip(jobs, pool.map(sanitize, jobs), strict=True))
    if "Device not supported" in done[PLANTED].stdout:
        pytest.skip("compute-sanitizer does not support this device")
    return done


@pytest.mark.parametrize("job", CLEAN, ids="-".join)
def test_clean(reports, job):
    done, check = reports[job], job[2]
    assert done.returncode == 0, transcript(done)
    outcome, detail = parse_outcomes(done.stdout, [check])[check]
    assert outcome == "passed" and int(detail) > 0, transcript(done)


def test_a_planted_overread_is_found(reports):
    assert "Invalid __global__ read" in reports[PLANTED].stdout, transcript(reports[PLANTED])
