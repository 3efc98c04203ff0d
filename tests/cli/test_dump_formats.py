"""The dumps for other programs."""

import json

import pytest


@pytest.mark.parametrize("form", ["jsonl", "csv", "t4"])
def test_a_dump_to_a_full_disk_says_so(box, form):
    box.tune(sizes="1024,2048,4096", block=[64, 128, 256, 512])
    assert "space" in box.error("db", "dump", "--format", form, "-o", "/dev/full", status=1)


@pytest.fixture
def awkward(box):
    name = '=1+"2",\n</script>'
    box.script["gpus"] = [{"name": name}]
    box.rule(block=64, factor=0.5)
    box.rule(block=128, fault="skip_tail")
    box.tune(block=[64, 128])
    return name


def test_csv_has_a_row_for_each_trial_and_no_formula(box, awkward):
    trials = box.csv_rows()
    assert [row["status"] for row in trials] == [trial.status for trial in box.trials()]
    assert {row["gpu"] for row in trials} == {"'" + awkward}
    assert [list(map(float, row["samples_us"].split())) for row in trials] == [
        trial.samples_us for trial in box.trials()
    ]
    (winner,) = box.csv_rows("--winners")
    assert "block=64" in winner["config"]
    assert float(winner["time_us"]) == pytest.approx(box.query()["measured"]["time_us"], abs=1e-4)


def test_t4_has_times_in_milliseconds_and_names_each_failure(box, awkward):
    results = json.loads(box.run("db", "dump", "--format", "t4"))["results"]
    trials = box.trials()
    assert len(results) == len(trials)
    for result, trial in zip(results, trials, strict=True):
        assert (
            result["invalidity"] == {"ok": "correct", "wrong_output": "correctness"}[trial.status]
        )
        assert result["times"]["runtimes"] == pytest.approx([t / 1000 for t in trial.samples_us])
    assert "t4" in box.error("db", "dump", "--format", "xml")
