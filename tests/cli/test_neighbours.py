"""The states clean, stream and fed, and the all-rounder."""

import json

import pytest
from jobs import job_text
from sandbox import N

STATES = ["cold", "clean", "stream", "fed"]
BLOCKS = [128, 256, 512]


def tune(box, *flags, **space):
    return box.tune(*flags, **{"cache": None, "block": BLOCKS} | space)


def plant(box, block, **factors):
    for cache, factor in factors.items():
        box.rule(block=block, cache=cache, factor=factor)


@pytest.fixture
def rivals(box):
    """512 is best cold but loses when fed, and 128 gains a little everywhere."""
    plant(box, 512, cold=0.7, clean=0.7, stream=0.7, fed=1.1)
    plant(box, 128, **dict.fromkeys(STATES, 0.9))
    return box


def last_sample(box):
    """The stand-in's log from the last prelude on."""
    calls = box.calls()
    start = max(i for i, words in enumerate(calls) if words[0] in ("flush", "read_l2"))
    return calls[start:]


def test_a_clean_sample_is_one_call_behind_a_read_of_l2(box):
    box.tune(cache="clean")
    assert [words[0] for words in last_sample(box)] == ["read_l2", "event", "launch", "event"]


def test_each_call_of_a_stream_has_arrays_of_its_own(box):
    box.script["logs_nodes"] = True
    result = box.winner(cache="stream")
    sample = last_sample(box)
    assert [words[0] for words in sample[:4]] == ["read_l2", "launch", "event", "graph"]
    outputs = sorted(int(words[4]) for words in sample if words[0] in ("launch", "node"))
    assert len(outputs) == 17
    assert min(b - a for a, b in zip(outputs, outputs[1:], strict=False)) >= 2 * N
    assert result["measured"]["time_us"] == pytest.approx(2 + 6 * N / 800_000, rel=0.01)


def test_a_fed_call_is_timed_with_its_producer_and_its_consumer(box):
    box.script["logs_nodes"] = True
    result = box.winner(cache="fed")
    producer, call, consumer = [words for words in last_sample(box) if words[0] == "node"][:3]
    assert (producer[1], consumer[1]) == ("write_input", "read_output")
    assert consumer[4] == call[4] != producer[4]
    time_us = result["measured"]["time_us"]
    assert time_us == pytest.approx(6 + 10 * N / 800_000, rel=0.01)
    assert result["measured"]["gbps"] == pytest.approx(10 * N / time_us / 1000, abs=0.06)
    assert result["measured"]["bytes"] == 10 * N


@pytest.mark.parametrize("cache", ["clean", "stream", "fed"])
def test_a_named_state_has_a_winner_of_its_own_in_every_command(box, cache):
    plant(box, 512, **{cache: 0.8})
    box.script["gpus"] += [{"name": "Acme Z2"}]
    for device in (0, 1):
        assert box.tune("--device", device, cache=cache, block=BLOCKS)["all_rounders"] == []
    answer = box.query(N, "--cache", cache)
    assert (answer["cache"], answer["config"]["block"], answer["states"]) == (cache, 512, None)
    assert "block=512" in box.run("export", "--cache", cache)
    (size,) = box.json("compare", "z1", "z2", "--cache", cache)["results"]
    assert size["cache"] == cache
    (bench,) = box.json("bench", "--cache", cache, "-n", N)["results"]
    assert bench["runners"][1]["measured"]["ratio"] > 1.05
    assert (bench["diagnosis"]["limit"] == "neighbours") == (cache == "fed")
    assert [each["cache"] for each in box.json("report", "--no-shipped")["workloads"]] == [cache]
    box.error("query", N, status=3)


@pytest.mark.parametrize(
    "what", [["--op", "sum"], ["--op", "sum_rows", "--rows", "3"], ["--expr", "c = 1"]]
)
def test_other_ops_get_an_all_rounder(box, what):
    (box.folder / "job.toml").write_text("constraints = [\"block == 256 and load == 'default'\"]")
    (result,) = box.json("tune", "job.toml", *what, "--sizes", N)["all_rounders"]
    assert list(result["states"]) == STATES


def test_the_all_rounder_has_the_best_mean_of_those_that_never_lose(rivals):
    tuned = tune(rivals)
    assert tuned["results"][0]["config"]["block"] == 512
    answer = rivals.query()
    assert tuned["all_rounders"] == [answer]
    assert (answer["cache"], answer["config"]["block"]) == ("cold", 128)
    assert list(answer["states"]) == STATES
    assert answer["measured"]["time_us"] == answer["states"]["cold"]["time_us"]
    gains = [state["gain_over_default"] for state in answer["states"].values()]
    assert gains == pytest.approx([1 / 0.9] * 3 + [1 / (1 - 0.1 / 3)], rel=0.01)
    assert rivals.query(N, "--cache", "cold")["config"]["block"] == 512

    assert "block=128" in rivals.run("export") and "block=512" not in rivals.run("export")
    assert "block=512" in rivals.run("export", "--cache", "cold")
    assert "block=512" in rivals.run("export", "--format", "gpumode", "--target", "h100")
    assert "with its producer and consumer" in rivals.run("query", N)
    (bench,) = rivals.json("bench", "-n", N)["results"]
    roles = {each["roles"][0]: each["config"].get("block") for each in bench["runners"]}
    assert (roles["winner"], roles["all-rounder"]) == (512, 128)
    (drawn,) = rivals.json("report", "--no-shipped")["workloads"][0]["results"][0]["all_rounders"]
    assert (drawn["config"]["block"], list(drawn["states"])) == (128, STATES)


def test_the_default_is_the_all_rounder_if_all_others_lose_somewhere(box):
    plant(box, 512, cold=0.5, clean=1.05)
    plant(box, 128, stream=1.05, fed=0.5)
    assert tune(box)["all_rounders"][0]["config"]["block"] == 256


def test_a_space_of_losers_has_none_and_is_not_tried_again(rivals):
    assert tune(rivals, block=512)["all_rounders"] == []
    assert "no all-rounder" in rivals.stderr
    assert rivals.query()["states"] is None
    tune(rivals, block=512)
    assert rivals.launches() == []


def test_it_is_chosen_once_and_added_to_a_cold_result(rivals):
    rivals.tune(block=BLOCKS)
    assert rivals.query()["config"]["block"] == 512
    tune(rivals)
    assert rivals.query()["config"]["block"] == 128
    tune(rivals)
    assert rivals.launches() == []
    tune(rivals, "--force")
    assert rivals.launches("graph")


def test_it_survives_a_dump_of_winners_but_not_the_loss_of_a_state(rivals):
    tune(rivals)
    answer = rivals.query()
    dump = rivals.run("db", "dump", "--winners")
    rivals.db.unlink()
    rivals.run("db", "import", "-", stdin=dump)
    assert rivals.query() == answer

    lines = [line for line in map(json.loads, dump.splitlines()) if line.get("cache") != "fed"]
    lines[-1]["races"] -= 1
    rivals.db.unlink()
    rivals.run("db", "import", "-", stdin="".join(json.dumps(line) + "\n" for line in lines))
    assert rivals.query()["config"]["block"] == 512


def test_a_config_that_fails_in_one_state_is_no_all_rounder(rivals):
    rivals.rule(block=128, cache="stream", fault="trap_timed")
    assert tune(rivals)["all_rounders"][0]["config"]["block"] == 256


def test_compare_prices_the_other_gpus_all_rounder(rivals):
    rivals.script["gpus"] += [{"name": "Acme Z2"}]
    tune(rivals)
    rivals.script["rules"] = []
    plant(rivals, 128, **dict.fromkeys(STATES[:3], 1.2))
    tune(rivals, "--device", 1)
    (size,) = rivals.json("compare", "z1", "z2")["all_rounders"]
    assert [side["winner"]["config"]["block"] for side in size["sides"]] == [128, 256]
    assert size["sides"][1]["other_ratio"] == pytest.approx(1.2**0.75, rel=0.01)
    assert "All-rounders of add f16" in rivals.run("compare", "z1", "z2")
    assert rivals.json("compare", "z1", "z2", "--cache", "cold")["all_rounders"] == []


def test_a_tolerance_holds_in_every_state(box):
    box.rule(block=128, n=N, factor=0.9)
    box.rule(block=512, n=2 * N, factor=0.8)
    box.rule(block=512, n=N, factor=0.9)
    box.rule(block=512, n=N, cache="clean", factor=1.08)
    tune(box, sizes=f"{N},{2 * N}")
    assert "block=128" in box.run("export", "--tolerance", "5%")
    assert "block=128" not in box.run("export", "--tolerance", "10%")


def test_a_size_that_fits_only_once_keeps_its_cold_winner(box):
    box.script["gpus"][0]["memory_bytes"] = 2 * 2**20 + 80 * 2**20
    tuned = box.tune(sizes="2^23", cache=None)
    assert len(tuned["results"]) == 1 and tuned["all_rounders"] == []
    assert "has no all-rounder" in box.stderr


@pytest.mark.parametrize("seed", range(4))
def test_of_finalists_that_tie_the_simpler_wins(box, seed):
    box.script["seed"] = seed
    box.rule(block=512, factor=0.9)
    config = box.winner(block=[256, 512], unroll=[1, 2], store=["default", "cs"])["config"]
    assert (config["block"], config["unroll"], config["store"]) == (512, 1, "default")


@pytest.mark.parametrize(("n", "may_overlap"), [(2**22, False), (2**23, True)])
def test_only_a_long_call_tries_dependent_launch_for_its_all_rounder(box, n, may_overlap):
    fixed = job_text(cache=None).splitlines()
    job = box.folder / "job.toml"
    job.write_text("\n".join(line for line in fixed if not line.startswith("dependent")))
    box.run("tune", job, "--sizes", n)
    assert any(trial.config["dependent"] != "off" for trial in box.trials()) == may_overlap


def test_a_stored_all_rounder_that_now_loses_gives_way_to_the_default(rivals):
    tune(rivals)
    plant(rivals, 128, stream=1.3)
    (answer,) = tune(rivals, "--force", block=512)["all_rounders"]
    assert answer["config"]["block"] == 256 == rivals.query()["config"]["block"]


def test_an_all_rounder_from_outside_the_space_comes_with_a_warning(rivals):
    tune(rivals)
    (answer,) = tune(rivals, block=512)["all_rounders"]
    assert answer["config"]["block"] == 128
    assert "outside this job's space" in rivals.stderr


def test_an_exhaustive_search_reaches_the_all_rounder(box):
    def tried_in_stream():
        races = [race for race in box.records("race") if race["cache"] == "stream"]
        return {trial[0] for race in races for trial in race["trials"]}

    space = {"block": list(range(32, 1025, 32)), "unroll": [1, 2]}
    tune(box, **space)
    assert len(tried_in_stream()) < 64
    tune(box, "--exhaustive", **space)
    assert len(tried_in_stream()) == 64


def test_a_new_cold_winner_opens_the_choice_again(box):
    tune(box)
    plant(box, 512, **dict.fromkeys(STATES, 0.5))
    box.tune(block=[512])
    assert box.query()["config"]["block"] == 256
    assert tune(box)["all_rounders"][0]["config"]["block"] == 512


def test_a_finalist_that_loses_somewhere_is_named_so(rivals):
    tune(rivals)
    top = rivals.query(N, "--top", 9)["top"]
    rank = 1 + [entry["config"]["block"] for entry in top].index(512)
    assert rivals.run("query", N, "--top", 9).count("loses in fed") == 1
    assert "(loses in fed)" in rivals.run("export", "-n", N, "--rank", rank)
    assert "loses in" not in rivals.run("export", "-n", N)


@pytest.mark.parametrize(
    ("narrowing", "hints"),
    [
        ('[space]\nload = "default"', {"same"}),
        ("constraints = [\"load == 'default'\"]\n[space]", {"same"}),
        ('[space]\nload = "default"\nload2 = ["same", "cs"]', {"same", "cs"}),
    ],
)
def test_a_job_that_narrows_load_gets_no_hints_behind_its_back(box, narrowing, hints):
    others = job_text().split("[space]\n")[1].splitlines()
    lines = [narrowing, *(line for line in others if not line.startswith("load"))]
    (box.folder / "job.toml").write_text("\n".join(lines))
    box.run("tune", "job.toml", "--sizes", "2^20", "--cache", "cold")
    assert {trial.config[name] for trial in box.trials() for name in ("load1", "load2")} == hints
