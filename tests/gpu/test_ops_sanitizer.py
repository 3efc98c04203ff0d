"""Some of the tests of expressions and sums again, under compute-sanitizer."""

import numpy as np
import pytest
import test_expressions as expressions
import test_sum as sums
import test_sum_rows as rows
from ops.device import Array
from ops.expression_catalog import GENERATED
from sanitizer import TOOL_OPTIONS, sanitized
from tools import transcript


def first_with(subjects, *words):
    return [next(subject for subject in subjects if word in subject.config) for word in words]


def read_past_the_end(subject):
    x, out = Array.of("x", subject.dtype, np.ones(1002)), Array.dirty("out", subject.dtype, 1)
    workspace = sums.workspace_for(subject, 1003)
    subject.call("a planted overread", x.address, out.address, 1003, workspace.address)
    out.read("a planted overread")


def sum_a_few_blocks(subject):
    sums.check_exact(subject, 20_003, 1)


def sum_a_few_rows(subject):
    rows.check(subject, [5], [(n, (0, 0)) for n in rows.sizes_for(subject, [9, 1003, 4112])])


def jobs_of(test, subjects):
    return [(test, subject) for subject in subjects]


STAGED = first_with(GENERATED, "async", "bulk,unroll", "store=bulk")
SUMS = jobs_of(sum_a_few_blocks, first_with(sums.SUBJECTS, "overlap", "ticket", "single"))
RUNS = {
    "memcheck": jobs_of(expressions.test_small_sizes, STAGED + first_with(GENERATED, "skewed"))
    + jobs_of(sum_a_few_rows, rows.DIRECT + rows.PRODUCED)
    + SUMS,
    "racecheck": jobs_of(expressions.test_values, STAGED) + SUMS,
    "planted": jobs_of(read_past_the_end, sums.SUBJECTS[:1]),
}

pytestmark = pytest.mark.needs([subject for jobs in RUNS.values() for _, subject in jobs])


@pytest.fixture(scope="module")
def reports(op_worker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitizer")

    def job(name):
        tool = "memcheck" if name == "planted" else name
        return [tool, *op_worker.sanitizer_command(folder / name, RUNS[name])]

    return sanitized({name: job(name) for name in RUNS})


@pytest.mark.parametrize("tool", TOOL_OPTIONS)
def test_clean(reports, tool):
    assert reports[tool].returncode == 0, transcript(reports[tool])
    assert "passed" in reports[tool].stdout, transcript(reports[tool])


def test_a_planted_overread_is_found(reports):
    assert "Invalid __global__ read" in reports["planted"].stdout, transcript(reports["planted"])
