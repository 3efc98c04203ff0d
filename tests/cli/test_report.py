"""`vectune report`: its data."""

import json
import re
from itertools import pairwise

from jobs import edited_templates
from reports import (
    AWKWARD,
    config,
    race,
    report,
    standing,
    store,
    store_rivals,
    timed,
    todays_source,
    verdict,
)
from sandbox import N


def only_winner(data):
    (workload,) = data["workloads"]
    (result,) = workload["results"]
    (winner,) = result["winners"]
    return winner


def test_a_winner_has_its_work_its_gain_and_its_devices_limits(box):
    store(box, verdict())
    data = report(box)
    winner = only_winner(data)
    assert (winner["bytes"], winner["footprint_bytes"], winner["flops"]) == (6 * N, 6 * N, N)
    assert winner["gain_over_default"] == {"value": 1.5, "low": 1.375, "high": 1.625}
    assert (winner["changes"], winner["parameters"]) == ("block=512", None)
    assert data["workloads"][0]["axes"] == ["n"]
    assert [(gpu["dram_peak_gbps"], gpu["l2_bytes"]) for gpu in data["gpus"]] == [(1000, 2**20)]


def test_a_tuned_result_has_trials_and_goes_stale_with_its_template(box):
    box.tune(block=[128, 256])
    winner = only_winner(report(box))
    assert [parameter["name"] for parameter in winner["parameters"]] == ["block"]
    assert not winner["stale"]
    edited = edited_templates(box.folder / "edited", "constexpr int edit = 1;")
    assert only_winner(report(box, "--templates", edited))["stale"]


def test_effects_are_free_of_drift_between_races_and_of_other_sources(box):
    store(
        box,
        race("search", [timed(10), timed(5, block=512)]),
        race("search", [timed(30, block=64), timed(20)]),
        race("search", [timed(10), timed(1, block=128)], source="older"),
        verdict(),
    )
    (block,) = only_winner(report(box))["parameters"]
    ratios = [(each["value"], each["ratio"]) for each in block["values"]]
    assert ratios == [("512", 1), ("256", 2), ("64", 3)]


def test_failures_count_each_config_once_and_need_no_winner(box):
    crashes = [[config(block=32 * i), "crashed", "a trap", []] for i in range(1, 8)]
    wrong = [config(unroll=2), "wrong_output", "element 3", []]
    store(box, race("search", [*crashes, wrong, timed(1)]), race("search", crashes, n=2 * N))
    data = report(box)
    assert data["workloads"] == []
    counts = {each["cause"]: (each["configs"], len(each["examples"])) for each in data["failures"]}
    assert counts == {"crashed": (7, 5), "wrong_output": (1, 1)}


def test_the_database_is_not_overwritten(box):
    store(box, verdict())
    before = box.db.read_bytes()
    assert "is the database itself" in box.error("report", "-o", box.db)
    assert box.db.read_bytes() == before


def test_no_results_is_an_error_that_leaves_no_file(box):
    assert "no results yet" in box.error("report", "--no-shipped", "-o", "page.html", status=3)
    assert not (box.folder / "page.html").exists()


def embedded(box):
    page = box.run("report", "--no-shipped")
    return json.loads(re.search('type="application/json">(.*?)</script>', page, re.DOTALL)[1])


def test_the_page_on_standard_output_holds_the_data_but_for_the_pairs(box):
    store(box, verdict(op=AWKWARD), gpu=AWKWARD)
    data = report(box)
    assert data["workloads"][0].pop("comparisons") == []
    assert {"version": 1} | embedded(box) == data


def test_every_pair_of_gpus_is_compared(box):
    store_rivals(box)
    (workload,) = report(box)["workloads"]
    pairs = {"".join("ABCDE"[i] for i in each["gpus"]): each for each in workload["comparisons"]}
    bases = {
        name: [guest["basis"] for guest in pair["sizes"][0]["guests"]]
        for name, pair in pairs.items()
    }
    assert bases == {
        "AB": ["raced", "failed"],
        "AC": ["cannot_run", "not_raced"],
        "BC": ["cannot_run", "raced"],
        "AD": ["same_config", "same_config"],
        "BD": ["failed", "raced"],
        "CD": ["not_raced", "cannot_run"],
        "AE": ["same_config", "not_raced"],
        "BE": ["failed", "not_raced"],
        "CE": ["not_raced", "not_raced"],
        "DE": ["same_config", "not_raced"],
    }
    assert pairs["BC"]["sizes"][0]["guests"][1]["cost"]["value"] == 2
    nothing = {"basis": "not_raced", "cost": None}
    assert pairs["AB"]["sizes"][1] == {"n": 2 * N, "shape": [2 * N], "guests": [nothing, nothing]}


def test_each_further_gpu_adds_as_much_to_the_page_as_the_last(box):
    source = todays_source(box)
    lengths = []
    for i in range(5):
        own = race("verdict", standings=[standing(2, 1, block=320 + 32 * i)], source=source)
        store(box, own, gpu=f"G{i}")
        lengths.append(len(json.dumps(embedded(box))))
    assert len({after - before for before, after in pairwise(lengths)}) == 1
