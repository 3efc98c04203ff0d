"""Exported headers, built by nvcc into a program of their own, are correct."""

import functools
import re

import pytest
from programs import BUILDS
from tools import transcript

# The graph comes first, so that each export's very first call is made under capture.
CHECKS = [
    "graph",
    "planted_faults",
    "empty",
    "refusals",
    "small_sizes",
    "large_sizes",
    "offsets",
    "in_place",
    "special_values",
    "slow_producer",
    "early_producer",
    "chains",
    "dispatch_ranges",
]
# Index arithmetic does not depend on the flags, so one build gets the slowest check.
PLAN = {build: CHECKS + ["huge_sizes"] * (build == "fast_math") for build in BUILDS}


def dispatch_sizes(exported):
    """Each tuned size of the default job, and both sides of each comparison in a dispatch."""
    sizes = {2**k for k in range(10, 29)}
    for item, done in exported.items():
        header = done.stdout if item.tuned else ""
        edges = [int(bound) for bound in re.findall(r"\b(?:v\.n <= |Row<)(\d+)", header)]
        assert edges or not re.search("Config2 :|Row<", header), f"found no bounds in {item.name}"
        for edge in edges:
            sizes |= {edge - 1, edge, edge + 1}
    return sorted(n for n in sizes if 0 < n <= 2**29)


@pytest.fixture(scope="module")
def outcomes(programs, exported):
    sizes = dispatch_sizes(exported)
    return functools.cache(lambda build: programs.run_checks(build, PLAN[build], sizes))


def test_every_export_succeeds(exported):
    assert not {item.name: transcript(done) for item, done in exported.items() if done.returncode}


@pytest.mark.parametrize("build", BUILDS)
def test_builds_without_warnings(programs, build):
    assert not programs.errors[build], "\n".join(programs.errors[build])


@pytest.mark.parametrize(("build", "check"), [(b, check) for b in BUILDS for check in PLAN[b]])
def test_check(outcomes, arch, build, check):
    if build == "compute_80" and arch < 80:
        pytest.skip("this GPU cannot run compute_80 code")
    outcome, detail = outcomes(build)[check]
    if outcome == "skipped":
        pytest.skip(detail)
    assert outcome == "passed", detail
    assert int(detail) > 0, "no case was verified"
