"""Exported headers are clean under compute-sanitizer."""

import pytest
from programs import parse_outcomes
from sanitizer import sanitized
from tools import transcript

CLEAN = [
    ("memcheck", "fast_math", "exact_allocations"),
    ("memcheck", "compute_80", "exact_allocations"),
    ("racecheck", "fast_math", "staged_tiles"),
]
PLANTED = ("memcheck", "fast_math", "planted_overread")


@pytest.fixture(scope="module")
def reports(programs):
    return sanitized({job: [job[0], programs.path(job[1]), job[2]] for job in [*CLEAN, PLANTED]})


@pytest.mark.parametrize("job", CLEAN, ids="-".join)
def test_clean(reports, job):
    done, check = reports[job], job[2]
    assert done.returncode == 0, transcript(done)
    outcome, detail = parse_outcomes(done.stdout, [check])[check]
    assert outcome == "passed" and int(detail) > 0, transcript(done)


def test_a_planted_overread_is_found(reports):
    assert "Invalid __global__ read" in reports[PLANTED].stdout, transcript(reports[PLANTED])
