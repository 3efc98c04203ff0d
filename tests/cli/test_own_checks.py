"""A wrong config of a user's kernel never passes, and a check that cannot tell says so."""

import math
import random

import pytest
from own_data import N, faults, npy, packed, plant, write_job

X = 'name = "x", in = "n"'
Y = 'name = "y", out = "n"'
UPDATED = 'name = "y", inout = "n", file = "y.npy"'


def normal(seed, scale=1):
    rng = random.Random(seed)
    return [rng.gauss(0, scale) for _ in range(N)]


def plus(a, b):
    return [x + y for x, y in zip(a, b, strict=True)]


def places(box):
    return [fault.split(":")[0].removeprefix("wrong result at ") for fault in faults(box)]


@pytest.mark.parametrize("kept", [0.999, 0.5, 0.01])
def test_a_mask_hides_no_wrong_score(box, kept):
    def masked(scores):
        return [score if i < kept * N else -1e9 for i, score in enumerate(scores)]

    scores = normal(1)
    write_job(box, X, Y, configs=4)
    outputs = [scores, plus(scores, normal(2, 1e-6)), [0] * N, [*scores[:5], 7, *scores[6:]]]
    plant(box, 1, *map(masked, outputs))
    assert places(box) == ["", "", "y[0]", "y[5]"]


def test_a_floor_allows_for_the_noise_of_true_zeros(box):
    outputs = [[1.5 if i % 2 else x for i, x in enumerate(normal(seed, 1e-8))] for seed in (1, 2)]
    plant(box, 1, *outputs)
    write_job(box, X, Y, configs=2)
    assert places(box) == ["", "y[0]"]
    write_job(box, X, f"{Y}, floor = 1", configs=2)
    assert places(box) == ["", ""]


def test_an_update_inside_the_tolerance_must_still_be_made(box):
    before = normal(1)
    change = [2e-6 * (1 + abs(x)) for x in before]
    right = plus(before, change)
    (box.folder / "y.npy").write_bytes(npy(before))
    write_job(box, X, UPDATED, configs=5)
    rounded_otherwise = [x * (1 + 6e-8) for x in right]
    plant(box, 1, right, rounded_otherwise, right[:-1], rounded_otherwise[:-3], plus(right, change))
    found = faults(box)
    assert found[:2] == ["", ""]
    assert "y[4098]" in found[2] and found[2].endswith("It was not updated")
    assert "y[4096]" in found[3] and found[4].startswith("wrong result")


def test_a_tail_of_updates_by_one_bit_must_be_made(box):
    (box.folder / "y.npy").write_bytes(npy([1] * N))
    write_job(box, X, UPDATED, configs=2)
    right = [1 + i % 2 * 2**-23 for i in range(N)]
    plant(box, 1, right, right[:-99])
    assert places(box) == ["", "y[4001]"]


def test_sums_in_another_order_pass_though_some_end_where_they_began(box):
    before = [1 + abs(x) for x in normal(1)]
    right = plus(before, normal(2, 1e-4))
    other = plus(right, normal(3, 1e-6))
    other = [b if abs(o - b) < 1e-6 else o for b, o in zip(before, other, strict=True)]
    assert len(set(other) & set(before)) > 8
    (box.folder / "y.npy").write_bytes(npy(before))
    write_job(box, X, UPDATED, configs=2)
    plant(box, 1, right, other)
    assert faults(box) == ["", ""]


def test_a_byte_may_be_what_the_poison_is(box):
    right = [i % 256 for i in range(N - 1)] + [0x5B]
    write_job(box, X, f'{Y}, type = "u8"', configs=2)
    plant(box, 1, right, right[:-1], descr="<u1")
    assert faults(box) == ["", "nothing written at y[4098]"]
    plant(box, 1, right[:-1], descr="<u1")
    assert "nothing written at y[4098]" in box.error("tune", "job.toml", "--force")


def test_an_index_beside_floats_is_exact_whatever_the_tolerance(box):
    arrays = ['name = "best", out = 1', 'name = "at", out = 1, type = "i32"']
    write_job(box, *arrays, configs=2, top="tolerance = 0.01")
    for block, index in {32: 1000, 64: 1001}.items():
        (box.folder / f"{block}").write_bytes(packed([index], "<i4"))
        box.rule(block=block, writes=[{"argument": k, "file": f"{block}"} for k in (0, 1)])
    assert faults(box) == ["", "wrong result at at[0]: got 1001, expected 1000"]


def test_a_config_that_overruns_its_own_scratch_is_wrong(box):
    scratch = ['name = "a", scratch = 5', 'name = "b", scratch = "threads"']
    write_job(box, Y, *scratch, configs=3)
    (box.folder / "y").write_bytes(packed(normal(1)))
    (box.folder / "b").write_bytes(packed([1] * 65))
    box.rule(writes=[{"argument": 0, "file": "y"}])
    for block in (64, 96):
        box.rule(block=block, writes=[{"argument": 0, "file": "y"}, {"argument": 2, "file": "b"}])
    assert faults(box) == ["", "guard overwritten at b[64]", ""]


@pytest.mark.parametrize(
    ("output", "values", "cause"),
    [
        (Y, [0] * N, "y should be all zeros"),
        (Y, [math.nan] * N, "y should be all NaN or infinite"),
        ('name = "y", inout = "n", fill = "ones"', [1] * N, "y should not change"),
    ],
    ids=["zeros", "nan", "no change"],
)
def test_a_void_check_is_refused(box, output, values, cause):
    write_job(box, X, output)
    plant(box, 1, values)
    message = box.error("tune", "job.toml")
    assert "cannot tell right from wrong" in message and cause in message and "fill =" in message


def test_a_formula_with_no_finite_result_is_refused(box):
    write_job(box, f"{X}, fill = {{ range = [-2, -1] }}", Y, right='check = "y = sqrt(x)"')
    assert "y should be all NaN" in box.error("tune", "job.toml")


@pytest.mark.parametrize(
    ("array", "values", "warning"),
    [
        (X, [3] * N, "y should be one value throughout"),
        (X, [x if x > 0 else math.nan for x in normal(1)], "about 50% of y should be NaN"),
        (f'{X}, type = "i32"', normal(1), "x holds random integers from 0 to 255"),
    ],
    ids=["constant", "half nan", "index"],
)
def test_a_weak_check_warns(box, array, values, warning):
    write_job(box, array, Y)
    plant(box, 1, values)
    (result,) = box.json("tune", "job.toml")["results"]
    assert box.stderr.count(warning) == 1
    (text,) = result["warnings"]
    assert warning in text and "fill =" in text


def test_a_kernel_that_only_clears_is_checked(box):
    write_job(box, Y, configs=2)
    plant(box, 0, [0] * N, [0] * (N - 1) + [1e-30])
    assert places(box) == ["", "y[4098]"]
    assert "on this data" not in box.stderr
