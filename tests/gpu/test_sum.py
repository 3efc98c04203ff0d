"""Exported sums of a vector."""

import unittest
from dataclasses import dataclass

import numpy as np
from ops import device
from ops.device import Array
from ops.dtypes import encode, rounded, size_of
from ops.expected import Expected
from ops.subject import Subject
from ops.worker import for_each


@dataclass(eq=False, kw_only=True)
class Sum(Subject):
    has_workspace = True

    def op_flags(self):
        return ["--op", "sum"]


CONFIGS = {
    "usual": ("default", "f16 bf16 f32 f64 i32"),
    "overlapped": ("unroll=4,block=512,waves=2,load=nc,prefetch_kib=1024,overlap=on", "f32 bf16"),
    "early": ("vec_bytes=8,unroll=3,block=96,load=cs,overlap=on,dependent=early", "f32 f64"),
    "backward": ("unroll=3,block=96,waves=2,prefetch_kib=1024,order=backward", "f32 f16"),
    "wait": ("vec_bytes=4,block=128,waves=16,resident=512,dependent=wait", "f16"),
    "ticket": ("kernel=ticket,unroll=2,block=1024,load=na256", "f16 f64"),
    "ticket_overlapped": ("kernel=ticket,block=128,waves=8,load=cg,overlap=on", "f32 i32"),
    "single": ("kernel=single,unroll=8,block=1024,load=na", "bf16 i32"),
    "single_early": ("kernel=single,vec_bytes=8,block=32,dependent=early", "f32"),
}
SUBJECTS = [
    Sum(name=name, dtype=dtype, config=config, build=build)
    for name, (config, dtypes) in CONFIGS.items()
    for dtype in dtypes.split()
    for build in ["fast_math"] + ["no_arch"] * (dtype == "f32")
]
FLOATS = [subject for subject in SUBJECTS if subject.dtype != "i32"]


def exact_case(dtype, n, seed):
    """Values with a sum that is exact in any order, and in which no element can go unnoticed."""
    random = np.random.default_rng(seed)
    if dtype == "i32":
        x = random.integers(-(2**31), 2**31, n, "i4")
        return x, x.sum(dtype="i4")
    # The second half cancels the first, so that even a bf16 holds the sum.
    half = random.choice(np.array([-3, -2, -1, 1, 2, 3], "f4"), n // 2)
    x = np.concatenate([half, -half, np.ones(n % 2, "f4")])
    x[:1] += 10 + seed % 100
    return x, x.sum()


def workspace_for(subject, n, byte=device.NAN_BYTE):
    """Dirty, and aligned to no more than 8 bytes."""
    return Array.dirty("workspace", "i32", subject.workspace_bytes(n) // 4, offset=2, byte=byte)


def check_sums(subject, what, out, totals):
    Expected(rounded(subject.dtype, totals)).check(what, out.read(what))


def sum_on_gpu(subject, stored, offset=0, dirt=device.NAN_BYTE):
    n, what = stored.size, f"n = {stored.size}, offset {offset}"
    x, out = Array("x", subject.dtype, stored, offset), Array.dirty("out", subject.dtype, 1, offset)
    workspace = workspace_for(subject, n, dirt)
    subject.call(what, x.address, out.address, n, workspace.address)
    x.check_unchanged(what)
    workspace.read(what)
    return what, out.read(what)


def check_exact(subject, n, offset, scale=1):
    x, total = exact_case(subject.dtype, n, n + offset)
    if scale != 1:
        x, total = x.astype("f8") * scale, float(total) * scale
    result = sum_on_gpu(subject, encode(subject.dtype, x), offset)
    Expected(rounded(subject.dtype, [total])).check(*result)


def large_size(subject):
    """Several strides of a grid of one wave."""
    return ((1 if "single" in subject.config else 9) << 20) // size_of(subject.dtype) + 5


@for_each(SUBJECTS)
def test_small_sizes_and_offsets(subject):
    for n in (0, 1, 2, 3, 7, 8, 9, 31, 63, 64, 65, 73, 1023, 1024, 1025, 2049, 4096, 70_003):
        for offset in (0, 1):
            check_exact(subject, n, offset)
    for offset in [*range(2, 17), 31, 63]:
        check_exact(subject, 5003, offset)


@for_each(SUBJECTS)
def test_large(subject):
    check_exact(subject, large_size(subject), 3)


@for_each(FLOATS)
def test_subnormals_and_infinities(subject):
    least = {"f16": -24, "bf16": -133, "f32": -149, "f64": -1074}[subject.dtype]
    check_exact(subject, 5003, 0, scale=2.0**least)
    for ends, total in [((1, np.inf), np.inf), ((np.inf, -np.inf), np.nan), ((np.nan, 1), np.nan)]:
        x = encode(subject.dtype, [ends[0], *[1] * 5000, ends[1]])
        Expected(rounded(subject.dtype, [total])).check(*sum_on_gpu(subject, x))


@for_each([s for s in SUBJECTS if s.dtype == "i32"])
def test_past_2_to_the_32(subject):
    n, filler = 2**32 + 9, 0x01010101
    try:
        x = device.create("allocate", 4 * n)
    except device.CudaError as error:
        if error.args[1] == device.OUT_OF_MEMORY:
            raise unittest.SkipTest("too little GPU memory is free") from None
        raise
    device.cuda("fill", x, 1, 4 * n)
    # 2^32 equal values add up to nothing, so some must differ.
    marks = {
        i: 7**k for k, i in enumerate([0, 2**30, 2**31 - 1, 2**31, 2**32 - 1, 2**32, n - 1], 1)
    }
    for i, value in marks.items():
        mark = np.array([filler + value], "i4")
        device.cuda("copy", x + 4 * i, mark.ctypes.data, 4)
    out, workspace = Array.dirty("out", "i32", 1), workspace_for(subject, n)
    subject.call(f"n = {n}", x, out.address, n, workspace.address)
    workspace.read(f"n = {n}")
    device.cuda("release", x)
    check_sums(subject, f"n = {n}", out, [(n * filler + sum(marks.values())) % 2**32])


@for_each(FLOATS)
def test_near_the_f64_sum(subject):
    n = 50_003 if "single" in subject.config else 2_000_003
    x = rounded(subject.dtype, np.random.default_rng(1).random(n) / 64)
    true, share = x.sum(dtype="f8"), 1e-13 if subject.dtype == "f64" else 1e-5
    bounds = (rounded(subject.dtype, [true * (1 + side * share)]) for side in (-1, 1))
    Expected(*bounds).check(*sum_on_gpu(subject, encode(subject.dtype, x)))


@for_each(FLOATS)
def test_same_bits_on_every_run(subject):
    # The values cancel, so the result is nothing but the rounding of one order of adding.
    half = np.random.default_rng(1).normal(0, 100, 300_000)
    stored, dtype = encode(subject.dtype, np.concatenate([half, -half])), subject.dtype
    _, first = sum_on_gpu(subject, stored, offset=1, dirt=0)
    x = Array("x", dtype, stored, offset=1 + 128 // size_of(dtype))
    out, workspace = Array.dirty("out", dtype, 50), workspace_for(subject, stored.size)
    for run in range(50):
        subject.call(f"run {run}", x.address, out.at(run), stored.size, workspace.address)
    check_sums(subject, "50 runs, against the first", out, first)


def three_inputs(subject, n):
    cases = [exact_case(subject.dtype, n, seed) for seed in range(3)]
    return [Array.of("x", subject.dtype, x) for x, _ in cases], [total for _, total in cases]


@for_each(SUBJECTS)
def test_two_streams_at_once(subject):
    n, calls = 200_003, 60
    inputs, totals = three_inputs(subject, n)
    out, workspaces = (
        Array.dirty("out", subject.dtype, calls),
        [workspace_for(subject, n) for _ in "ab"],
    )
    subject.call("loading the kernels", inputs[0].address, out.address, n, workspaces[0].address)
    out.restore()
    for stream in (0, 1):  # Holds both streams until all calls are queued.
        device.cuda("produce", 0, 0, 0, 5000, device.stream(stream))
    for i in range(calls):
        arguments = (inputs[i % 3].address, out.at(i), n, workspaces[i % 2].address)
        subject.call(f"call {i}", *arguments, stream=i % 2)
    check_sums(subject, "calls on two streams in turn", out, totals)


@for_each(SUBJECTS)
def test_behind_a_producer(subject):
    for n in (4099, 200_003):
        sources, totals = three_inputs(subject, n)
        x, out = Array.dirty("x", subject.dtype, n), Array.dirty("out", subject.dtype, 90)
        workspace = workspace_for(subject, n)
        for i in range(90):
            x.produce_from(sources[i % 3], 3000 if i == 1 else i % 30, device.stream())
            subject.call(f"call {i}", x.address, out.at(i), n, workspace.address)
        check_sums(subject, f"calls behind producers, n = {n}", out, totals)


@for_each(SUBJECTS)
def test_graph_replay(subject):
    n = 70_003
    sources, totals = three_inputs(subject, n)
    x, out = Array.dirty("x", subject.dtype, n), Array.dirty("out", subject.dtype, 2)
    workspace = workspace_for(subject, n)

    def enqueue():
        subject.call("under capture", x.address, out.at(0), n, workspace.address)
        subject.call("under capture", sources[0].address, out.at(1), n, workspace.address)

    enqueue()
    out.restore()
    replay = device.capture(enqueue)
    out.check_unchanged("capture")
    for i in (1, 2, 0, 1):
        out.restore()
        x.produce_from(sources[i], 50, device.stream())
        replay()
        check_sums(subject, "a replay", out, [totals[i], totals[0]])


@for_each(SUBJECTS)
def test_refusals(subject):
    n = 100
    x, out = Array.dirty("x", subject.dtype, n), Array.dirty("out", subject.dtype, 1)
    workspace = workspace_for(subject, n)
    subject.check_refusal("a null x", 0, out.address, n, workspace.address)
    subject.check_refusal("a null out", x.address, 0, n, workspace.address)
    subject.check_refusal("x at an odd byte", x.address + 1, out.address, n - 1, workspace.address)
    if "single" not in subject.config:
        subject.check_refusal("a null workspace", x.address, out.address, n, 0)
        subject.check_refusal("a workspace at byte 4", x.address, out.address, n, workspace.at(1))
    subject.call("null arrays, n = 0", 0, 0, 0, 0)
    for array in (x, out, workspace):
        array.check_unchanged("refused calls")
    subject.call("a null x and workspace, n = 0", 0, out.address, 0, 0)
    check_sums(subject, "a null x and workspace, n = 0", out, [0])
