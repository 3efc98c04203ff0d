"""Exported expressions compute what docs/ops.md says, wherever their arrays lie."""

import random

import numpy as np
from ops import device
from ops.dtypes import PERIOD, size_of
from ops.expression import Trial
from ops.expression_catalog import ALONE, GENERATED, NAMED, WITH_NO_ARCH
from ops.worker import for_each

MAIN = GENERATED + NAMED


def any_offsets(subject, source):
    return {name: source.randrange(16) for name in subject.formula.arrays}


@for_each(MAIN + ALONE + WITH_NO_ARCH)
def test_values(subject):
    trial = Trial(subject)
    trial.run(3 * PERIOD)
    trial.run(3 * PERIOD, {name: i + 1 for i, name in enumerate(subject.formula.arrays)})


@for_each(MAIN)
def test_small_sizes(subject):
    trial, source = Trial(subject), random.Random(str(subject))
    edges = [edge // size_of(subject.dtype) for edge in (16, 32, 160, 3072, 4096, 12288)]
    for n in [0, 1, *(edge + step for edge in edges for step in (-1, 0, 1))]:
        trial.run(n)
        trial.run(n, any_offsets(subject, source))
    subject.call(
        "null arrays, n = 0", *trial.arguments(dict.fromkeys(subject.formula.arrays, 0), 0)
    )


@for_each(MAIN)
def test_offsets(subject):
    trial, source = Trial(subject), random.Random(str(subject))
    for name in subject.formula.arrays:
        for offset in (source.randrange(1, 16, 2), source.randrange(2, 16, 2)):
            trial.run(source.randrange(2000, 2016), {name: offset})


@for_each([s for s in MAIN if "waves" in s.config or "prefetch" in s.config])
def test_past_a_wave_and_the_prefetch_distance(subject):
    mib = 9 if "waves" in subject.config else 2
    Trial(subject).run((mib << 20) // size_of(subject.dtype) + 3)


@for_each(
    [s for s in MAIN if s.formula.read_only and set(s.formula.outputs) - set(s.formula.inputs)]
)
def test_in_place(subject):
    trial, formula, n = Trial(subject), subject.formula, 70_003
    written = [name for name in formula.outputs if name not in formula.inputs]
    pairs = dict(zip(written, reversed(formula.read_only), strict=False))
    for offsets in (None, any_offsets(subject, random.Random(1))):
        what = f"in place as {pairs}, offsets {offsets}"
        arrays = trial.place(n, offsets)
        arrays |= {output: arrays[name] for output, name in pairs.items()}
        trial.call(what, arrays, n)
        trial.verify(what, arrays)


@for_each(MAIN)
def test_refusals(subject):
    trial, formula, n = Trial(subject), subject.formula, 40
    arrays = trial.place(3 * n)
    addresses = {name: array.at(n) for name, array in arrays.items()}

    def refused(what, name, address):
        subject.check_refusal(what, *trial.arguments(addresses | {name: address}, n))

    for name in arrays:
        refused(f"a null {name}", name, 0)
        refused(f"{name} at an odd byte", name, addresses[name] + 1)
        for output in set(formula.outputs) - {name}:
            for shift in [1 - n, -1, 16, n - 1] + [0] * (name in formula.outputs):
                refused(f"{output} at {name} + {shift}", output, arrays[name].at(n + shift))
    for array in arrays.values():
        array.check_unchanged("refused calls")


@for_each([s for s in MAIN + WITH_NO_ARCH if "dependent" in s.config and s.formula.inputs])
def test_behind_a_producer(subject):
    trial, n = Trial(subject), 20_003
    sources = trial.place(n)
    for late in subject.formula.inputs * 2:
        what = f"behind the producer of {late}"
        arrays = trial.place(n) | {late: device.Array.of(late, subject.dtype, np.ones(n))}
        arrays[late].produce_from(sources[late], 300, device.stream())
        trial.call(what, arrays, n)
        for name, expected in trial.expected.items():
            expected.check(f"{what}: {name}", arrays[name].read(what), trial.inputs)
