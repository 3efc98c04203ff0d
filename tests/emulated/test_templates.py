"""The kernels and their launches, as exported, on the emulator."""

import pytest
from program import Program
from subjects import ADD, COPY, SUM, WIDE, Subject, cases, covering, fault, rows


def subject(op, dtype="f16", arch=90, **config):
    return Subject(op, dtype, arch, config)


# A short lead lets short arrays prefetch.
SUBJECTS = [
    *covering("elementwise/space.toml", [COPY, ADD, WIDE], {"prefetch_kib": [0, 1, 4, 24]}),
    *covering("sum/sum_space.toml", [SUM], {"prefetch_kib": [0, 1, 4, 24]}),
    subject(SUM, "f32", block=32, waves=20),  # More partial sums than threads.
    subject(rows(3, "planar"), "f32", kernel="bulk", block=64, waves=1, prefetch_kib=1),
    subject(rows(5, "interleaved"), block=64, unroll=2, order="backward", prefetch_kib=1),
    subject(rows(2, "interleaved"), "f64", 80, kernel="async", block=192, prefetch_kib=1),
    subject(rows(3, "interleaved", "store", "scattered"), block=64, unroll=2),
    subject(rows(3, "planar", "vector_atomic", "scattered"), block=64, vec_bytes=8),
]

PLAIN = subject(ADD, block=64, unroll=2, prefetch_kib=1)
BACKWARD = subject(ADD, block=64, waves=1, order="backward")
ASYNC = subject(ADD, arch=80, kernel="async", block=64)
BULK = subject(ADD, kernel="bulk", block=64, waves=1)
TOTAL = subject(SUM, "f32", block=128)
SUBJECTS += [PLAIN, BACKWARD, ASYNC, BULK, TOTAL]  # They pass until a fault is planted.


FAULTS = [
    fault(
        "dropped tail", PLAIN, "common.cuh", "ragged < v.n)", "ragged + 1 < v.n)", "wrong result"
    ),
    fault("long tail", PLAIN, "common.cuh", "ragged < v.n)", "ragged <= v.n)", "out of bounds"),
    fault(
        "tail in each block",
        PLAIN,
        "common.cuh",
        "if (blockIdx.x != 0) return;",
        "",
        "wrong result",
    ),
    fault(
        "prefetch past the end",
        PLAIN,
        "common.cuh",
        ": start + lead;",
        ": start + lead; count += 1;",
        "out of bounds",
    ),
    fault(
        "backward off by one",
        BACKWARD,
        "common.cuh",
        "- 1 - blockIdx.x) *",
        "- 2 - blockIdx.x) *",
        "wrong result",
    ),
    fault("wrong head", PLAIN, "skewed.cuh", "(16 + to_line)", "(18 + to_line)", "misaligned"),
    fault(
        "no margin",
        PLAIN,
        "skewed.cuh",
        "/ per_vector - 1 : 0",
        "/ per_vector : 0",
        "out of bounds",
    ),
    fault(
        "no wait",
        ASYNC,
        "async.cuh",
        'asm volatile("cp.async.wait_all;" ::: "memory");',
        "",
        "in flight",
    ),
    fault(
        "no barrier",
        BULK,
        "bulk.cuh",
        "__syncthreads();  // The barrier",
        "//",
        "mbarrier|wrong result|deadlock",
    ),
    fault("wrong byte count", BULK, "bulk.cuh", "(Op::inputs * bytes)", "(bytes)", "deadlock"),
    fault(
        "sum without its head",
        TOTAL,
        "sum.cuh",
        "i < head ? i : i + in_vectors",
        "i + in_vectors",
        "wrong result",
    ),
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(SUBJECTS + [f.values[0] for f in FAULTS], tmp_path_factory.mktemp("emulated"))


@pytest.mark.parametrize("subject", SUBJECTS, ids=str)
def test_results_are_right_and_accesses_are_legal(program, subject):
    done = program.run(subject, cases(subject))
    assert done.returncode == 0, done.stderr
    if subject.config.get("prefetch_kib"):
        assert int(done.stdout) > 0, "no case was long enough to prefetch"


@pytest.mark.parametrize(("subject", "message"), FAULTS)
def test_a_planted_fault_is_caught(program, subject, message):
    done = program.run(subject, cases(subject))
    assert done.returncode == 1
    assert any(words in done.stderr for words in message.split("|")), done.stderr
