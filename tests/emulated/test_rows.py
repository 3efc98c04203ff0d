"""The row-wise kernels and their launches, as exported, on the emulator."""

import math
import random
import sys

import pytest
from meanings import MEANINGS, layernorm, softmax
from row_program import Case, RowProgram, Subject
from subjects import ROOT, fault

sys.path.append(str(ROOT / "tests"))
from row_expressions import FLOATS, generated, reduces  # noqa: E402


def op(name, *more):
    return (f"--op={name}", *more)


def expr(text, *more):
    return (f"--expr={text}", *more)


HELD, STAGED = "keep=registers,threads=", "keep=shared,threads="
ROPE = "y = x * c[row, col % {0}] + rotate_half(x, {0}) * s[row, col % {0}]"
BLOCKS = "k = amax(abs(t), 128) / 448; s[row, col / 128] = k; q = t / k"
ADAMW = (
    "m = b1*m + (1 - b1)*g; v = b2*v + (1 - b2)*g*g; p = p*decay - step * m / (sqrt(v) + eps)",
    "--scalar=b1,b2,decay,step,eps",
    "--types=g=bf16",
)

NAMED = [
    Subject(op("rmsnorm"), "bf16", 1024, HELD + "64,preload=on,load=cs,dependent=early"),
    Subject(op("add_rmsnorm"), "f16", 1400, STAGED + "32,block_rows=2,store=cs", 80),
    Subject(op("layernorm"), "f32", 768, HELD + "96", 75),
    Subject(op("softmax"), "bf16", 4008, HELD + "128,cluster=4,dependent=wait"),
    Subject(op("silu_mul"), "bf16", 328, "unroll=3,block=64,prefetch_kib=1,pad_kib=48"),
    Subject(op("bias_gelu"), "f16", 50, "vec_bytes=32,load=cs,store=cs", 75),
    Subject(op("rmsnorm_fp8"), "bf16", 640, HELD + "32,block_rows=4,vec_bytes=32"),
    Subject(op("silu_mul_fp8"), "f16", 2050, STAGED + "64", 80),
    Subject(expr(ROPE.format(16)), "f32", 48, "unroll=2"),
    Subject(expr("t = x; " + BLOCKS, "--types=q=e4m3,s=f32"), "bf16", 384, HELD + "8,block_rows=8"),
]
OTHERS = [
    Subject(op("softmax"), "f32", 1, HELD + "1,block_rows=64"),
    Subject(op("softmax", "--fast-math"), "f16", 7, HELD + "4,block_rows=8"),
    Subject(op("softmax"), "f64", 1301, "threads=64,cluster=2"),
    Subject(op("layernorm"), "f32", 13000, STAGED + "320"),  # More than 48 KiB.
    Subject(op("layernorm"), "bf16", 2601, STAGED + "160,cluster=8", 90),  # More than 32 warps.
    Subject(op("rmsnorm", "--types=w=f32"), "bf16", 2048, STAGED + "64", 75),
    Subject(expr(ROPE.format(2)), "bf16", 24),
    Subject(expr(ROPE.format(12)), "f16", 36),
    Subject(
        expr("t = x * rsqrt(mean(x*x)); " + BLOCKS, "--types=q=e5m2"), "f16", 640, HELD + "32", 75
    ),
    Subject(expr("y = x - amin(x, 256) + sum(x)"), "f32", 512, HELD + "64"),
    Subject(expr("s[row] = sum(x > 0); m = x > mean(x)", "--types=s=i64,m=bool"), "f32", 100),
    Subject(expr("y = q * s[row, col / 32]", "--types=q=e4m3"), "bf16", 96, "default", 80),
    Subject(expr("y = q * s[col] + b", "--types=q=e4m3,b=e5m2,y=u8"), "bf16", 96),
    Subject(expr("q = x * 127 / amax(abs(x))", "--types=q=i8"), "f32", 33),
    Subject(expr("y = a[row] * b[col]", "--types=a=i32,y=e4m3"), "f16", 40, "default", 75),
    Subject(
        expr("y = (x * 1e-39) / (sum(x) * 1e-39); z = (x * 1e37) / (amax(x) * 1e38)"), "f32", 8
    ),
    Subject(expr("x -= mean(x)"), "bf16", 300, "threads=32"),
    Subject(expr(*ADAMW), "f32", None, "unroll=2,block=64,prefetch_kib=2"),
    Subject(expr("y = m ? x : 0", "--types=m=bool,y=i64"), "bf16", None, "vec_bytes=32"),
    Subject(op("silu_mul"), "f32", 256, "block=32,prefetch_kib=1"),
    Subject(op("bias_gelu"), "bf16", 1536, "unroll=2,block=32,dependent=early"),  # Whole blocks.
    Subject(expr("y = x - amax(x)"), "f32", 64),
]


def generated_subject(seed):
    flags, multiple = generated(seed)
    draw = random.Random(seed)
    cols = multiple * draw.randint(1, max(600 // multiple, 2))
    config = "default"
    if reduces(flags):
        config = f"keep={draw.choice(['registers', 'shared', 'reload'])}"
        config += f",vec_bytes={draw.choice([4, 16, 32])},threads={draw.choice([32, 64, 96])}"
    return Subject(flags, draw.choice(FLOATS), cols, config, draw.choice([75, 80, 90]))


GENERATED = [generated_subject(seed) for seed in range(16)]


FAULTS = [
    fault(
        "dropped vector",
        NAMED[3],
        "by_teams.cuh",
        "offset < length;",
        "offset + 8 < length;",
        "nothing written|wrong result",
    ),
    fault(
        "long row",
        NAMED[1],
        "by_teams.cuh",
        "offset < length;",
        "offset <= length;",
        "out of bounds|between the rows|wrong result",
    ),
    fault(
        "padding in a sum",
        NAMED[3],
        "by_teams.cuh",
        "tile.is_inside[k] ? vectors",
        "true ? vectors",
        "wrong result",
    ),
    fault("no barrier", NAMED[2], "exchange.cuh", "__syncthreads();", "", "wrong result"),
    fault(
        "early write",
        NAMED[3],
        "exchange.cuh",
        "__cluster_barrier_wait();\n      if (lane",
        "if (lane",
        "may not have started",
    ),
    fault(
        "early read",
        NAMED[3],
        "exchange.cuh",
        "receive(warps *",
        "receive(warps / 2 *",
        "wrong result|in flight|deadlock|has ended",
    ),
    fault(
        "NaN lost",
        OTHERS[-1],
        "reductions.cuh",
        "max.NaN.f32",
        "max.f32",
        "wrong result",
    ),
    fault("fp8 ties", OTHERS[14], "fp8.cuh", "- 1 + (size >> dropped & 1)", "", "wrong result"),
    fault(
        "far prefetch",
        OTHERS[-3],
        "by_vectors.cuh",
        "blocks == 0 || block < gridDim.x",
        "true",
        "out of bounds",
    ),
    fault(
        "no stride",
        NAMED[4],
        "operand.cuh",
        "row * stride",
        "row * 328",
        "wrong result|between the rows",
    ),
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    subjects = NAMED + OTHERS + GENERATED + [each.values[0] for each in FAULTS]
    return RowProgram(subjects, tmp_path_factory.mktemp("rows"))


def cases(subject):
    """The first three reach the config's own kernel, and the first two differ only in order."""
    draw = random.Random(str(subject))

    def layout(step):
        return [draw.randrange(0, 3 * 32, step) for _ in range(16)]

    if subject.cols is None:
        yield from (Case((1500,)), Case((1500,), backward=True), Case((7001,), hard=True))
        for n in (1, 3, 4, 5, 511, 512, 513):
            yield Case((n,), in_place=n % 2 == 0, layout=layout(draw.choice([1, 32])))
        return
    cols = subject.cols
    few = 3 if cols > 100 else 70
    yield from (Case((few, cols)), Case((few, cols), backward=True))
    in_place = "rotate_half(x" not in subject.flags[0]
    yield Case((7 if cols > 100 else 259, cols), hard=True, in_place=in_place, layout=layout(32))
    yield Case((2, cols), layout=layout(1), backward=True)
    # The general kernels, narrow and wide.
    has_groups = any(sign in subject.flags[0] for sign in (", ", "col %", "col /"))
    for width in (2 * cols, (2400 // cols + 1) * cols) if has_groups else (cols + 1, 1032, 24):
        yield Case((9 if width < 100 else 2, width), layout=layout(draw.choice([1, 32, 32])))


@pytest.mark.parametrize("subject", NAMED + OTHERS + GENERATED, ids=str)
def test_results_are_within_the_bounds_and_accesses_are_legal(program, subject):
    done = program.run(subject, cases(subject))
    assert done.returncode == 0, done.stderr + done.stdout
    forward, backward, *_ = done.stdout.splitlines()
    assert forward == backward


def test_only_its_width_alignment_and_gpu_reach_a_tuned_kernel(program):
    def block_and_cluster(case, subject=NAMED[3]):
        return program.run(subject, [case]).stdout.split()[1:3]

    assert block_and_cluster(Case((2, 4008), layout=[8, 16] * 8)) == ["128", "4"]
    for case in (
        Case((2, 4016)),
        Case((2, 4008), layout=[0, 4] * 8),
        Case((2, 4008), layout=[4, 0] * 8),
    ):
        assert block_and_cluster(case) == ["256", "1"]


def test_a_rotated_array_is_not_overwritten(program):
    done = program.run(NAMED[8], [Case((2, 48), in_place=True)])
    assert done.stdout.endswith("FAILED: op8 f32: 1\n")  # cudaErrorInvalidValue


@pytest.mark.parametrize(("subject", "message"), FAULTS)
def test_a_planted_fault_is_caught(program, subject, message):
    done = program.run(subject, cases(subject))
    assert done.returncode == 1
    assert any(words in done.stderr for words in message.split("|")), done.stderr


@pytest.mark.parametrize(
    ("subject", "meaning"), list(zip(NAMED, MEANINGS, strict=True)), ids=map(str, NAMED)
)
def test_an_op_means_what_its_name_says(program, subject, meaning):
    rows, (compute, finite_rows) = 7, meaning
    done = program.run(subject, [Case((rows, subject.cols), hard=True, prints=True)])
    assert done.returncode == 0, done.stderr
    arrays = {
        name: list(map(float, rest)) for name, *rest in map(str.split, done.stdout.splitlines())
    }

    def row_of(name, row):
        width = len(arrays[name]) // rows
        return arrays[name] if name in "wb" else arrays[name][row * width : (row + 1) * width]

    inputs = [name for name in arrays if len(name) == 1]
    for row in finite_rows:
        for name, right in compute(**{each: row_of(each, row) for each in inputs}).items():
            step = {"bf16": 2**-8, "f16": 2**-11, "f32": 1e-6}[subject.dtype] * 1.001
            relative, absolute = {"q": (2**-4 * 1.001, 2**-10), "s": (1e-6, 0)}.get(
                name, (step, 1e-6)
            )
            if compute is layernorm and row == 2:
                absolute = 2e-4  # An f32 near 1,000 has steps of 6e-5, and so has the mean.
            assert row_of(f"new_{name}", row) == pytest.approx(right, rel=relative, abs=absolute)
    if compute is softmax:
        assert all(map(math.isnan, row_of("new_y", 5)))
