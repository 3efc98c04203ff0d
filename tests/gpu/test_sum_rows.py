"""Exported sums of K rows, for every K."""

import functools
import unittest
from dataclasses import dataclass

import numpy as np
from ops import device
from ops.device import Array
from ops.dtypes import PERIOD, encode, hostile_rows, ordinary_rows, rounded, size_of
from ops.expected import Expected
from ops.subject import Subject
from ops.worker import for_each

EVERY_K = range(1, 17)
CONFIGURED_K = [1, 2, 5, 16]  # The others get the default config.


@dataclass(eq=False, kw_only=True)
class SumRows(Subject):
    layout: str = "planar"
    accumulate: str = "f32"
    producers: str = "none"
    pieces: str = "ordered"

    weight = 10

    @property
    def has_workspace(self):
        return self.producers == "store"

    def op_flags(self):
        flags = ["--op", "sum_rows", "--rows", ",".join(map(str, CONFIGURED_K))]
        flags += ["--layout", self.layout, "--producers", self.producers]
        flags += ["--accumulate", self.accumulate] * ("atomic" not in self.producers)
        return flags + ["--pieces", self.pieces] * (self.producers != "none")


def direct(dtype, layout, accumulate, build, config):
    name = f"{layout}_{accumulate}"
    return SumRows(
        name=name, dtype=dtype, layout=layout, accumulate=accumulate, build=build, config=config
    )


def produced(producers, pieces, layout, build, config):
    way = {"producers": producers, "pieces": pieces, "layout": layout}
    return SumRows(name=f"{producers}_{pieces}", dtype="f16", build=build, config=config, **way)


DIRECT = [
    direct("f16", "planar", "f32", "native", "vec_bytes=8,unroll=2,block=192,waves=1,load=cs"),
    direct("f16", "interleaved", "native", "fast_math", "kernel=async,block=128,prefetch_kib=512"),
    direct("f16", "planar", "pairwise", "no_arch", "kernel=bulk,block=128,dependent=wait"),
    direct("bf16", "interleaved", "f32", "native", "unroll=2,prefetch_kib=512,dependent=early"),
    direct("bf16", "planar", "native", "fast_math", "kernel=skewed,block=96,prefetch_kib=512"),
    direct("bf16", "interleaved", "pairwise", "no_arch", "vec_bytes=4,unroll=4,store=cs"),
    direct("f32", "planar", "pairwise", "fast_math", "kernel=bulk,store=bulk,block=64,waves=1"),
    direct("f64", "planar", "f32", "native", "kernel=async,block=64,unroll=2,dependent=early"),
    direct("i32", "interleaved", "f32", "native", "kernel=skewed"),
]
PRODUCED = [
    produced("store", "ordered", "planar", "native", "vec_bytes=8,unroll=2,store=cs"),
    produced("store", "scattered", "interleaved", "native", "unroll=4,block=96"),
    produced("atomic", "ordered", "planar", "no_arch", "vec_bytes=4,unroll=4"),
    produced("atomic", "scattered", "planar", "fast_math", "vec_bytes=4,block=192"),
    produced("vector_atomic", "ordered", "planar", "native", "vec_bytes=8,unroll=2"),
    produced("vector_atomic", "scattered", "planar", "fast_math", "vec_bytes=16,load=cs"),
]


@np.errstate(all="ignore")
def reference_sum(dtype, accumulate, rows):
    def add(a, b):
        return a + b if accumulate == "f32" else rounded(dtype, a + b)

    def tree(part):
        half = (len(part) + 1) // 2
        return part[0] if len(part) == 1 else add(tree(part[:half]), tree(part[half:]))

    return rounded(dtype, tree(rows) if accumulate == "pairwise" else functools.reduce(add, rows))


def cases_for(subject):
    """Pairs of 16 rows, and a function from the first K of them to what their sum must be."""
    random = np.random.default_rng(1)
    if "atomic" not in subject.producers:
        rows = hostile_rows(subject.dtype, 16, random)
        return [(rows, lambda r: Expected(reference_sum(subject.dtype, subject.accumulate, r)))]

    def in_any_order(rows):
        total = rows.sum(0, dtype="f8")
        error = ((1 + 2.0**-11) ** (len(rows) - 1) - 1) * abs(rows).sum(0, dtype="f8")
        return Expected(total - error, total + error)

    # Sums of these subnormals are exact in any order.
    exact = rounded("f16", random.integers(-100, 100, (16, PERIOD)) * 2.0**-24)
    return [
        (exact, lambda r: Expected(r.sum(0), r.sum(0))),
        (ordinary_rows("f16", 16, random), in_any_order),
    ]


def laid_out(subject, rows, n):
    stored = np.tile(encode(subject.dtype, rows[:, :n]), -(-n // PERIOD))[:, :n]
    if subject.layout == "planar":
        return stored
    data = np.ascontiguousarray(stored).view("u1")
    padded = np.pad(data, [(0, 0), (0, -data.shape[1] % 128)], constant_values=device.NAN_BYTE)
    return padded.reshape(len(rows), -1, 128).swapaxes(0, 1)


def sum_on_gpu(subject, rows, n, offsets=(0, 0), delay_us=0):
    k, what = len(rows), f"k = {len(rows)}, n = {n}, offsets {offsets}"
    source = given = Array("rows", subject.dtype, laid_out(subject, rows, n), offsets[0])
    out = Array.dirty("out", subject.dtype, n, offsets[1])
    scratch = []
    if subject.has_workspace:
        scratch = [Array.dirty("workspace", "f16", subject.workspace_bytes(k, n) // 2)]
    if delay_us:
        given = Array.dirty("rows", subject.dtype, source.bytes // size_of(subject.dtype))
        given.produce_from(source, delay_us, device.stream())
    subject.call(what, given.address, k, out.address, n, *(array.address for array in scratch))
    source.check_unchanged(what)
    for array in scratch:
        array.read(what)
    return what, out.read(what)


def check(subject, counts, placements, delay_us=0):
    for rows, expectation in cases_for(subject):
        for k in counts:
            expected = expectation(rows[:k])
            for n, offsets in placements:
                expected.check(
                    *sum_on_gpu(subject, rows[:k], n, offsets, delay_us), {"rows": rows[:k].T}
                )


def sizes_for(subject, sizes):
    """Producers take multiples of 16."""
    return [n for n in sizes if subject.producers == "none" or n % 16 == 0]


@for_each(DIRECT + PRODUCED)
def test_every_k(subject):
    sizes = sizes_for(subject, [1, 16, 1003, 1008, PERIOD + 2, 16 * 1031])
    check(subject, EVERY_K, [(n, (0, 0)) for n in sizes])


@for_each(DIRECT + PRODUCED)
def test_small_sizes_and_offsets(subject):
    sizes = sizes_for(subject, [2, 7, 9, 31, 32, 33, 48, 63, 64, 65, 80, 191, 2047, 2048, 2064])
    placements = [(n, (0, 0)) for n in sizes]
    placements += [
        (1008, offsets) for i in (1, 2, 4, 8, 15) for offsets in ((i, 0), (0, i), (i, 3))
    ]
    check(subject, [2, 5], placements)


@for_each(DIRECT + PRODUCED)
def test_large(subject):
    mib = 5 if "waves" in subject.config else 1
    check(subject, [5], [((mib << 20) // size_of(subject.dtype) + 48, (0, 0))])


@for_each([s for s in DIRECT if "dependent" in s.config] + PRODUCED)
def test_behind_a_producer(subject):
    check(subject, CONFIGURED_K * 2, [(4112, (0, 0))], delay_us=300)


@for_each(DIRECT + PRODUCED)
def test_refusals(subject):
    n = 128
    rows, out, scratch = (
        Array.dirty(x, subject.dtype, 20 * n) for x in ("rows", "out", "workspace")
    )
    rest = [n, scratch.address] if subject.has_workspace else [n]
    for k in (-1, 0, 17):
        subject.check_refusal(f"k = {k}", rows.address, k, out.address, *rest)
    for at in (0, n, 3 * n - 1):
        subject.check_refusal(f"out at rows + {at}", rows.address, 3, rows.at(at), *rest)
    subject.check_refusal("null rows", 0, 3, out.address, *rest)
    subject.check_refusal("a null out", rows.address, 3, 0, *rest)
    if subject.has_workspace:
        subject.check_refusal("a null workspace", rows.address, 3, out.address, n, 0)
    subject.call("null arrays, n = 0", 0, 3, 0, *[0] * len(rest))
    for array in (rows, out, scratch):
        array.check_unchanged("refused calls")
    subject.call("out just past the rows", rows.address, 3, rows.at(3 * n), *rest)


@for_each([s for s in DIRECT if s.accumulate == "f32" and size_of(s.dtype) == 2])
def test_as_accurate_as_torch(subject):
    try:
        import torch
    except ImportError:
        raise unittest.SkipTest("torch is not installed") from None
    rows = ordinary_rows(subject.dtype, 16, np.random.default_rng(2))
    half = torch.float16 if subject.dtype == "f16" else torch.bfloat16
    for k in EVERY_K:
        true = rows[:k].sum(0, dtype="f8")
        peer = torch.from_numpy(rows[:k]).to("cuda", half).sum(0).float().cpu().numpy()
        ours, theirs = (np.std(x - true) for x in (sum_on_gpu(subject, rows[:k], PERIOD)[1], peer))
        assert ours <= 1.001 * theirs, f"k = {k}: the error is {ours}, and torch's {theirs}"
