"""Shards, every GPU of a host at once, and merging."""

import itertools
import os
import signal

import pytest
from jobs import ROOT, parse_config
from sandbox import GPU, PATIENCE_S, wait_until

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
    assert [(each["gpu"], each["n"], each["status"]) for each in results] == [
        (gpu, n, "tuned") for gpu in (GPU, "Acme Z2") for n in (1024, 2048, 4096)
    ]
    assert all(each["candidates"] >= 2 and each["seconds"] > 0 for each in results)
    assert "GPU 2: add f16 cold at 2^11" in box.stderr
    assert "GPU 0: add f16 cold at 2^11" not in box.stderr
    for size in box.json("compare", "z1", "z2")["results"]:
        assert "not_raced" not in [side["basis"] for side in size["sides"]]


def test_gpus_of_one_model_conclude_from_all_sizes(box):
    box.script["gpus"] = [{"name": GPU}] * 2
    for n, block in zip((1024, 2048, 4096), (64, 128, 64), strict=True):
        box.rule(n=n, block=block, factor=0.5)
    (single,) = box.tune("--device", "all", sizes=SIZES, block=[64, 128])["single_configs"]
    assert single["ratio"] == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_reaches_every_gpu_and_waits_for_them(box, send, number):
    box.script["gpus"] = [{"name": GPU}, {"name": "Acme Z2"}]
    box.rule(block=64, fault="hang")
    flags = ["--sizes", 4096, "--device", "all", "--timeout", "10m"]
    process = box.start("tune", box.job(block=[64]), *flags, start_new_session=True)
    wait_until(lambda: box.calls().count(["hang"]) == 2)
    send(process.pid, number)
    assert process.communicate(timeout=PATIENCE_S)[1].count("error: interrupted") == 2
    assert process.returncode == 130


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

    box.run("db", "dump", "--winners", "-o", "winners.jsonl")
    box.run("db", "import", "winners.jsonl", "--db", "copy.db")
    assert box.json("query", 4096, "--gpu", "z1", "--db", "copy.db")["results"] == answers
    assert [parse_config(row["config"])["block"] for row in box.csv_rows("--winners")] == [64, 256]


def test_a_dump_of_winners_knows_that_one_has_failed(box):
    box.tune(block=[64])
    box.rule(fault="skip_tail")
    box.tune("--force", block=[64], status=1)
    box.run("db", "dump", "--winners", "-o", "winners.jsonl")
    box.run("db", "import", "winners.jsonl", "--db", "copy.db")
    assert "since failed" in box.error("export", "--strict", "--db", "copy.db", status=3)
    assert box.json("db", "import", "winners.jsonl")["new_races"] == 0
    assert box.csv_rows("--winners") == []
    assert box.tune("--no-search", block=[64], status=3)["results"] == []
