"""Tuning with events that tick every 1.024 µs, as an A100's do."""

import pytest
from sandbox import N

STEP_US = 1.024
# The stand-in's time for an f16 add of N elements.
PLAIN_US = 2 + 6 * N / 800_000


def set_up(box, time_us, step_us=STEP_US):
    box.script |= {"timer_step_us": step_us, "noise": 0.02, "rules": []}
    box.rule(factor=time_us / PLAIN_US)


def winner_afresh(box, seed, **space):
    box.db.unlink(missing_ok=True)
    box.script["seed"] = seed
    return box.winner("--cache", "cold", "--seed", seed, **space)


@pytest.mark.parametrize("time_us", [2, 4.096, 5.6, 20.3, 50])
def test_interval_holds_the_true_time(box, time_us):
    set_up(box, time_us)
    low, high = winner_afresh(box, 0)["measured"]["interval_us"]
    assert low < time_us < high
    assert high - low < STEP_US


def test_three_percent_at_five_microseconds_is_found(box):
    set_up(box, 5)
    box.rule(block=128, factor=0.97)
    results = [winner_afresh(box, seed, block=[64, 128, 256, 512]) for seed in range(10)]
    assert sum(result["config"]["block"] == 128 and not result["tie"] for result in results) >= 9


def test_only_a_step_that_is_coarse_for_the_time_costs_samples(box):
    def launches(time_us, step_us):
        set_up(box, time_us, step_us)
        winner_afresh(box, 0, block=[128, 256])
        return len(box.launches("launch"))

    exact = launches(5, 0)
    assert launches(5, 0.032) < 1.1 * exact
    assert launches(500, STEP_US) < 1.1 * exact
    assert launches(5, STEP_US) > 3 * exact


def test_stored_samples_show_their_step(box):
    set_up(box, 5.3)
    winner_afresh(box, 0, block=[128, 256])
    rows = box.csv_rows()
    times = [float(row["time_us"]) for row in rows if row["kind"] == "verdict"]
    assert times == pytest.approx([5.3, 5.3], abs=0.06)


def test_bench_sees_one_time_in_two_ticks(box):
    set_up(box, 5.6)
    winner_afresh(box, 0)
    (result,) = box.json("bench", box.job(), "-n", N, "--cache", "cold")["results"]
    measured = result["runners"][0]["measured"]
    assert measured["time_us"] == pytest.approx(5.6, abs=0.05)
    assert (measured["two_groups"], measured["drift"]) == (None, None)
