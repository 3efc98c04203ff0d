"""Shards, every GPU of a host at once, merging, and the dumps for other programs."""

import csv
import io
import itertools
import json

import pytest
from jobs import ROOT
from sandbox import GPU

SIZES = "1024,2048,4096"
SHAPE = ROOT / "templates" / "launch" / "shape.cuh"


def problems(box, *flags):
    listed = box.json("tune", "--dry-run", "--dtype", "f16,f32", "--sizes", SIZES, *flags)
    return [(each["dtype"], each["n"]) for each in listed["problems"]]


@pytest.mark.parametrize("count", [1, 2, 4, 7])
def test_shards_cover_a_job_once(box, count):
    parts = [problems(box, "--shard", f"{i}/{count}") for i in range(count)]
    assert sorted(itertools.chain(*parts)) == sorted(problems(box))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


@pytest.mark.parametrize("text", ["2/2", "1", "-1/2", "0/0", "a/b", "0/1/2"])
def test_a_bad_shard_is_refused(box, text):
    assert "from 0" in box.error("tune", "--dry-run", f"--shard={text}")


def test_a_shard_with_no_problem_succeeds(box):
    assert box.tune("--shard", "1/2", block=[64])["results"] == []
    assert "none for this one" in box.stderr


def test_gpus_of_one_model_split_the_job_and_another_model_does_it_whole(box):
    box.script["gpus"] = [{"name": GPU}, {"name": "Acme Z2"}, {"name": GPU}]
    results = box.tune("--device", "all", sizes=SIZES, block=[64, 128])["results"]
    assert [(each["gpu"], each["n"]) for each in results] == [
        (GPU, 1024),
        (GPU, 4096),
        *(("Acme Z2", n) for n in (1024, 2048, 4096)),
        (GPU, 2048),
    ]
    assert "GPU 2: add f16 cold at 2^11" in box.stderr
    assert len(box.records("run")) == 3


def test_one_gpus_failure_is_the_commands_and_the_rest_finish(box):
    box.script["gpus"] = [{"name": GPU}, {"name": "Acme Z2", "memory_bytes": 1 << 10}]
    results = box.tune("--device", "all", block=[64], status=1)["results"]
    assert [each["gpu"] for each in results] == [GPU]
    assert "GPU 1: error: " in box.stderr


@pytest.fixture
def shards(box):
    names = [f"{i}.db" for i in range(3)]
    for i, name in enumerate(names):
        box.tune("--shard", f"{i}/3", "--db", name, sizes=SIZES, block=[64, 128])
    return names


def test_merging_is_idempotent_and_independent_of_order(box, shards):
    assert box.json("db", "merge", *shards)["new_runs"] == 3
    assert box.json("db", "list")["workloads"][0]["sizes"] == [1024, 2048, 4096]
    merged = box.run("db", "dump")
    assert box.json("db", "merge", *shards, box.db)["new_races"] == 0
    assert box.run("db", "dump") == merged
    box.run("db", "merge", *reversed(shards), "--db", "other.db")
    assert box.run("db", "dump", "--db", "other.db") == merged


@pytest.mark.parametrize("bad", ["missing.db", "text.db", "cut.db"])
def test_merging_is_all_or_nothing(box, shards, bad):
    (box.folder / "text.db").write_text("not a database\n" * 100)
    (box.folder / "cut.db").write_bytes((box.folder / shards[2]).read_bytes()[:10_000])
    box.run("db", "merge", shards[0])
    before = box.run("db", "dump")
    process = box.start("db", "merge", shards[1], bad)
    message = process.communicate()[1]
    assert process.returncode in (1, 2) and bad in message and "Nothing was merged" in message
    assert box.run("db", "dump") == before


def test_older_code_displaces_nothing_and_models_stay_apart(box):
    box.rule(block=64, factor=0.5)
    box.tune(block=[64])
    box.script["gpus"] = [{"name": GPU, "bus_bits": 5120}]
    box.tune("--db", "wider.db", block=[256])
    box.script["gpus"] = [{"name": GPU}]
    (box.folder / "shape.cuh").write_text(SHAPE.read_text() + "struct Older {};\n")
    box.tune("--db", "older.db", "--templates", ".", block=[256])
    box.run("db", "merge", "older.db", "wider.db")
    answers = box.json("query", 4096, "--gpu", "z1")["results"]
    found = {each["bus_bits"]: (each["config"]["block"], each["stale"]) for each in answers}
    assert found == {4096: (64, False), 5120: (256, False)}


@pytest.fixture
def awkward(box):
    name = '=1+"2",\n</script>'
    box.script["gpus"] = [{"name": name}]
    box.rule(block=64, factor=0.5)
    box.rule(block=128, fault="skip_tail")
    box.tune(block=[64, 128])
    return name


def test_csv_has_a_row_for_each_trial_and_no_formula(box, awkward):
    def rows(*flags):
        return list(csv.DictReader(io.StringIO(box.run("db", "dump", "--format", "csv", *flags))))

    trials = rows()
    assert [row["status"] for row in trials] == [trial.status for trial in box.trials()]
    assert {row["gpu"] for row in trials} == {"'" + awkward}
    assert [list(map(float, row["samples_us"].split())) for row in trials] == [
        trial.samples_us for trial in box.trials()
    ]
    (winner,) = rows("--winners")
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
