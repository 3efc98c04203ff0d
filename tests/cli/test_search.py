"""What a job covers, and what it spends."""

import time
from collections import Counter

import pytest
from jobs import DEFAULT
from sandbox import N

ALL_BLOCKS = list(range(32, 1025, 32))


def test_parameters_with_one_value_end_normally(box):
    result = box.winner()
    assert (result["config"], result["candidates"]) == (DEFAULT, 1)


def test_three_configs_do_not_use_up_a_budget_of_100_seconds(box):
    report = box.tune("--budget", "100s", block=[128, 256, 512])
    assert report["results"][0]["candidates"] == 3
    assert report["seconds"] < 50


def test_constraint_means_the_same_with_and_without_brackets(box):
    space = {"block": [256, 512, 1024], "unroll": [1, 2, 4]}
    allowed = {(256, 1), (256, 2), (256, 4), (512, 1), (512, 2), (1024, 1)}
    for constraint in ("(block*unroll <= 1024)", "block*unroll <= 1024"):
        box.db.unlink(missing_ok=True)
        box.tune(constraints=[constraint], **space)
        assert {(t.config["block"], t.config["unroll"]) for t in box.trials()} == allowed
    again = box.winner(constraints=["(block*unroll <= 1024)"], **space)
    assert again["status"] == "already_tuned"


def test_exhaustive_covers_a_space_that_the_usual_search_does_not(box):
    space = {"block": ALL_BLOCKS, "unroll": [1, 2, 3, 4]}
    assert box.winner(**space)["candidates"] < 128
    assert box.winner("--exhaustive", **space)["status"] == "tuned"
    assert len({(t.config["block"], t.config["unroll"]) for t in box.trials()}) == 128
    assert box.winner(**space)["status"] == "already_tuned"


def test_samples_go_to_the_contenders(box):
    box.rule(factor=2)
    for block in (128, 256):
        box.rule(block=block, factor=0.5)
    box.tune(block=ALL_BLOCKS)
    counts = Counter(launch.block for launch in box.launches("launch"))
    assert counts[128] > 10 * sorted(counts.values())[len(counts) // 2]


def test_same_seed_gives_the_same_search(box):
    def launches(seed):
        box.db.unlink(missing_ok=True)
        box.tune("--seed", seed, block=ALL_BLOCKS)
        return [launch.block for launch in box.launches()]

    assert launches(1) == launches(1) != launches(2)


def test_budget_is_kept_on_the_whole_space(box):
    box.use_own_compile_cache()
    start = time.monotonic()
    report = box.json("tune", "--sizes", "2^10,2^12", "--budget", "8s", "--exhaustive")
    # Covering the space takes minutes. The slack is for a busy host.
    assert time.monotonic() - start < 16
    assert report["results"]
    assert "before the space was covered" in box.stderr


def test_budget_that_reaches_no_problem_fails_and_says_so(box):
    assert box.tune("--budget", "1ms", status=1)["untuned"][0]["status"] == "out_of_time"
    assert "raise --budget" in box.stderr


@pytest.mark.parametrize(
    ("arch", "families"),
    [(75, {"plain"}), (80, {"plain", "async"}), (90, {"plain", "async", "bulk"})],
)
def test_space_holds_only_what_the_architecture_accepts(box, arch, families):
    box.script["gpus"][0]["arch"] = arch
    box.tune(kernel=["plain", "async", "bulk"], vec_bytes=[16, 32])
    assert box.statuses("kernel") == dict.fromkeys(families, "ok")
    assert box.statuses("vec_bytes") == {16: "ok"}


def test_job_that_the_gpu_cannot_run_names_the_rule(box):
    assert "sm_100" in box.error("tune", box.job(vec_bytes=32), "--sizes", N)


def test_size_that_does_not_fit_is_named_and_the_others_are_tuned(box):
    box.script["taken_bytes"] = 3 << 28
    report = box.tune(sizes="1024,2^26,2^40,4096", status=2)
    assert [result["n"] for result in report["results"]] == [1024, 4096]
    assert [problem["status"] for problem in report["untuned"]] == ["no_room"] * 2
    assert "2^26: it does not fit the GPU: its arrays need 0.38 GiB" in box.stderr
    assert "need 6144.00 GiB" in box.stderr


def test_size_that_fits_only_once_is_tuned(box):
    box.script["gpus"][0]["memory_bytes"] = 18 << 20
    assert "only once" in box.winner(sizes="2^20")["warnings"][0]


def test_small_size_gets_all_its_allocations_after_one_that_fitted_once(box):
    box.script["gpus"][0]["memory_bytes"] = 18 << 20
    results = box.tune("--dtype", "f16,bf16", sizes="4096,2^20")["results"]
    assert [bool(result["warnings"]) for result in results] == [False, True] * 2
