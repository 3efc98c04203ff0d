"""A config that fails becomes a trial, and the search goes on."""

import pytest
from jobs import edited_templates
from sandbox import N

FIVE = [64, 128, 256, 512, 1024]


def all_ok_but(block, status):
    return dict.fromkeys(FIVE, "ok") | {block: status}


def details(box, status):
    return " ".join(trial.detail for trial in box.trials() if trial.status == status)


@pytest.mark.parametrize("n", [1003, N])
def test_config_that_skips_the_tail_after_a_good_one_is_wrong(box, n):
    box.rule(block=512, fault="skip_tail", factor=0.5)
    assert box.winner(sizes=n, block=[256, 512])["config"]["block"] == 256
    assert box.statuses() == {256: "ok", 512: "wrong_output"}
    assert box.launches("check")[0].block == 256
    where = "element 1000 of 1003 (the timed size)" if n == 1003 else "ragged tail"
    assert where in details(box, "wrong_output")
    assert 512 not in {launch.block for launch in box.launches("launch")}


def test_inputs_are_restored_before_each_check(box):
    box.rule(block=128, fault="clobber")
    box.tune(block=FIVE)
    assert box.statuses() == all_ok_but(128, "wrong_output")
    assert "input changed" in details(box, "wrong_output")


def test_write_past_the_end_is_wrong(box):
    box.rule(block=128, fault="overrun")
    box.tune(block=FIVE)
    assert box.statuses() == all_ok_but(128, "wrong_output")
    assert f"guard overwritten at element {N}" in details(box, "wrong_output")


@pytest.mark.parametrize("cache", ["cold", "warm"])
@pytest.mark.parametrize("fault", ["trap", "trap_timed", "die"])
def test_second_of_five_configs_crashes_and_only_it_is_blamed(box, fault, cache):
    box.rule(block=128, fault=fault, factor=0.5)
    box.rule(block=512, factor=0.9)
    result = box.winner("--cache", cache, block=FIVE)
    assert result["config"]["block"] == 512
    assert result["failures"] == {"crashed": 1}
    assert "1 crashed" in box.stderr
    assert box.statuses() == all_ok_but(128, "crashed")


@pytest.mark.parametrize("fault", ["hang", "hang_timed"])
def test_config_that_spins_past_the_time_limit_is_timed_out(box, fault):
    box.rule(block=128, fault=fault)
    box.tune("--timeout", "2s", block=FIVE)
    assert box.statuses() == all_ok_but(128, "timed_out")


def test_refused_launch_is_over_a_limit(box):
    box.rule(block=1024, fault="refuse")
    box.tune(block=FIVE)
    assert box.statuses() == all_ok_but(1024, "over_limit")


def test_compile_error_spares_the_rest_of_its_batch(box):
    templates = edited_templates(
        box.folder / "templates",
        """
        template <class Op, class Config>
        __device__ void picky(const Arrays<Op>& arrays) {
          static_assert(Config::unroll != 2, "two is too many");
          plain<Op, Config>(arrays);
        }
        #define plain picky
        """,
    )
    box.tune("--templates", templates, unroll=[1, 2, 3, 4])
    assert box.statuses("unroll") == {1: "ok", 2: "compile_error", 3: "ok", 4: "ok"}
    assert "two is too many" in details(box, "compile_error")


@pytest.mark.parametrize("fault", ["timer_zero", "timer_nan", "timer_negative"])
def test_timer_that_gives_nonsense_never_makes_a_winner(box, fault):
    box.rule(block=128, fault=fault)
    box.rule(block=512, factor=0.9)
    assert box.winner(block=FIVE)["config"]["block"] == 512
    assert box.statuses() == all_ok_but(128, "bad_timer")


def test_default_config_may_fail_too(box):
    box.rule(block=256, fault="trap")
    box.rule(block=512, factor=0.9)
    results = box.tune(sizes="1024,4096", block=FIVE)["results"]
    assert [result["config"]["block"] for result in results] == [512, 512]
    assert [result["gain_over_default"] for result in results] == [None, None]


def test_every_config_fails(box):
    box.rule(fault="skip_tail")
    box.rule(block=128, fault="trap")
    for _ in ("first run", "rerun from the stored failures"):
        report = box.tune(block=FIVE, status=1)
        assert report["results"] == []
        assert report["untuned"][0]["failures"] == {"wrong_output": 4, "crashed": 1}
        assert "every config failed: 4 wrong_output, 1 crashed" in box.stderr
    assert "no result" in box.error("query", N, status=3)


def test_stored_winner_that_now_fails_is_replaced(box):
    box.rule(block=128, factor=0.8)
    box.rule(block=512, factor=0.9)
    assert box.winner(block=FIVE)["config"]["block"] == 128
    box.rule(block=128, fault="trap")
    assert box.winner("--force", block=FIVE)["config"]["block"] == 512


def test_timeouts_are_tried_again_but_crashes_are_not(box):
    box.rule(block=128, fault="hang")
    box.rule(block=64, fault="trap")
    box.tune("--timeout", "2s", block=[64, 128, 256])
    box.script["rules"] = []
    box.tune(block=FIVE)
    assert box.statuses() == all_ok_but(64, "crashed")


def test_stored_winner_that_fails_with_none_to_replace_it_is_flagged(box):
    box.tune(block=FIVE)
    assert not box.query()["failed"]
    box.rule(fault="skip_tail")
    box.tune("--force", block=FIVE, status=1)
    assert box.query()["failed"]
    assert "Do not use it" in box.stderr
    assert "since failed" in box.error("export", "--strict", status=3)

    box.script["rules"] = []
    box.tune("--force", block=FIVE)
    assert not box.query()["failed"]
