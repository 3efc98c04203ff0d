"""How samples are taken, and what is made of noisy or disturbed ones."""

from itertools import dropwhile, groupby

import pytest
from jobs import DTYPES
from sandbox import N

BLOCKS = [64, 128, 256, 512]


def timed_calls(box):
    """The timer's step is found before the first check."""
    calls = dropwhile(lambda words: words[0] != "check", box.calls())
    return [words for words in calls if words[0] not in ("context", "check")]


def in_fours(calls):
    assert calls
    return zip(*[iter(calls)] * 4, strict=True)


def test_cold_sample_is_one_launch_after_a_flush_behind_the_gate(box):
    box.tune(block=BLOCKS)
    for sample in in_fours(timed_calls(box)):
        assert [words[0] for words in sample] == ["flush", "event", "launch", "event"]


def test_warm_sample_is_a_graph_after_a_launch_of_the_same_config(box):
    box.tune("--cache", "warm", block=BLOCKS)
    for before, start, graph, stop in in_fours(timed_calls(box)):
        assert [before[0], start[0], graph[0], stop[0]] == ["launch", "event", "graph", "event"]
        assert before[1:] == graph[1:-1]
        assert int(graph[-1]) > 1


def test_every_config_is_checked_before_it_is_timed(box):
    box.tune(block=BLOCKS, unroll=[1, 2])
    checked = set()
    for launch in box.launches():
        if launch.kind == "check":
            checked.add((launch.entry, launch.block, launch.n))
        assert (launch.entry, launch.block, launch.n) in checked
    assert sum(n == N for _, _, n in checked) == 8


def test_finalists_are_interleaved_on_several_allocations(box):
    box.tune(block=BLOCKS)
    _, *finals = [
        [launch.block for launch in launches]
        for _, launches in groupby(box.launches("launch"), lambda launch: launch.address)
    ]
    assert len(finals) >= 4
    for blocks in finals:
        assert all(sorted(round_) == BLOCKS for round_ in in_fours(blocks))
        assert len(set(in_fours(blocks))) > 1


def test_winner_is_timed_after_it_was_chosen_beside_the_default(box):
    box.tune(block=[128, 512])
    *_, playoff, verdict = box.records("race")
    assert (playoff["kind"], verdict["kind"]) == ("playoff", "verdict")
    assert any("block=256" in standing[0] for standing in verdict["standings"])
    assert playoff["trials"] != verdict["trials"]


def test_time_and_bandwidth_are_right_for_every_dtype_and_cache_state(box):
    n = 100_003
    results = box.tune("--dtype", ",".join(DTYPES), "--cache", "cold,warm", sizes=n)["results"]
    assert len(results) == 10
    for result in results:
        moved = 3 * n * int(result["dtype"][-2:]) // 8
        true_us = 2 + moved / 800_000
        measured = result["measured"]
        assert measured["time_us"] == pytest.approx(true_us, rel=0.002)
        assert measured["gbps"] == pytest.approx(moved / true_us / 1000, rel=0.003)
        assert measured["interval_us"][0] < measured["time_us"] < measured["interval_us"][1]


def test_a_third_of_a_percent_is_resolved(box):
    box.rule(block=128, factor=0.997)
    result = box.winner(block=BLOCKS)
    assert (result["config"]["block"], result["tie"]) == (128, False)
    assert result["gain_over_default"] == pytest.approx(1.003, abs=0.001)


def test_two_equal_configs_tie_and_the_stored_winner_stays_until_beaten(box):
    box.script["noise"] = 0.05
    results = []
    for seed in range(8):
        box.script["seed"] = seed
        results.append(box.winner("--force", "--seed", seed, block=[128, 256]))
    # An interval misses now and then.
    assert sum(result["tie"] for result in results) >= 6
    (stored,) = {result["config"]["block"] for result in results}

    rival = 128 + 256 - stored
    box.rule(block=rival, factor=0.9)
    result = box.winner("--force", block=[128, 256])
    assert (result["config"]["block"], result["tie"]) == (rival, False)


@pytest.mark.parametrize("slow_ms", [5, 40, 150])
@pytest.mark.parametrize("place", [0, 1])
def test_best_config_wins_though_it_comes_first_on_a_gpu_that_starts_slow(box, slow_ms, place):
    """The very first config is the default, which every round times again."""
    blocks = list(range(32, 1025, 32))
    box.tune(block=blocks)
    early = list(dict.fromkeys(launch.block for launch in box.launches("check")))[place]
    box.db.unlink()
    box.script["slow_start_us"] = 1000 * slow_ms
    box.rule(block=early, factor=0.95)
    assert box.winner(block=blocks)["config"]["block"] == early
    assert list(dict.fromkeys(launch.block for launch in box.launches("check")))[place] == early


def test_healthy_gpu_gives_no_warning(box):
    assert box.winner(block=BLOCKS)["warnings"] == []
    assert "warning" not in box.stderr


def test_clock_that_stays_at_55_percent_gives_retries_then_a_warning(box):
    box.tune(block=BLOCKS)
    healthy = len(box.launches())
    box.script["clock_share"] = 0.55
    assert "throttled" in box.winner("--force", block=BLOCKS)["warnings"][0]
    assert healthy < len(box.launches()) < 5 * healthy
    assert box.stderr.count("825 of 1500 MHz") == 1
    box.query()
    assert "throttled" in box.stderr


def test_another_process_on_the_gpu_gives_a_warning(box):
    box.script["other_processes"] = 1
    assert "another process" in box.winner()["warnings"][0]
    assert box.stderr.count("another process") == 1
    assert box.winner("--force", "--idle-processes", 1)["warnings"] == []
    box.script["other_processes"] = 2
    assert "another process" in box.winner("--force", "--idle-processes", 1)["warnings"][0]
