"""Kills, many writers, large databases, and the T4 schema."""

import json
import os
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest

BLOCKS = [64, 128, 256, 512]


def trial_count(path):
    """Also checks the file."""
    if not path.exists():
        return 0
    with closing(sqlite3.connect(path, timeout=60)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'trials'").fetchall():
            return 0
        return database.execute("SELECT count(*) FROM trials").fetchone()[0]


def seconds_of(box, *command):
    start = time.monotonic()
    box.run(*command)
    return time.monotonic() - start


def kill_after(box, seconds, *command):
    """Whether it was still running."""
    process = box.start(*command)
    time.sleep(seconds)
    process.kill()
    process.communicate()
    assert process.returncode in (0, -9)
    return process.returncode != 0


def multiplied(box, copies):
    """A dump with so many copies of each of the database's runs."""
    header, *records, _ = map(json.loads, box.run("db", "dump").splitlines())
    lines = [header]
    for kind, key in (("run", "id"), ("race", "run")):
        for copy in range(copies):
            chosen = (each for each in records if each["type"] == kind)
            lines += [each | {key: f"{copy:04x}{each[key][4:]}"} for each in chosen]
    counts = {
        f"{kind}s": sum(each.get("type") == kind for each in lines) for kind in ("run", "race")
    }
    path = box.folder / f"{copies}.jsonl"
    path.write_text(
        "".join(json.dumps(each) + "\n" for each in [*lines, {"type": "end", **counts}])
    )
    return path


def test_100_kills_of_tune_lose_nothing(box):
    command = ["tune", box.job(block=BLOCKS), "--sizes", "256..4096"]
    box.run(*command)
    whole = seconds_of(box, *command, "--force")
    rng = random.Random(1)
    kills = 0
    while kills < 100:
        box.db.unlink()
        for _ in range(10):
            process = box.start(*command)
            time.sleep(rng.uniform(0, whole / 4))
            committed = trial_count(box.db)
            time.sleep(rng.uniform(0, 0.02))
            process.kill()
            process.communicate()
            kills += process.returncode == -9
            box.run("db", "list")
            assert trial_count(box.db) >= committed
        assert len(json.loads(box.run(*command, "--json"))["results"]) == 5


@pytest.mark.parametrize("verb", ["import", "merge"])
def test_50_kills_add_all_or_nothing(box, verb):
    box.tune(sizes="256..4096", block=BLOCKS)
    dump, other = multiplied(box, 20), box.folder / "other.db"
    box.run("db", "import", dump, "--db", other)
    command = ["db", verb, dump if verb == "import" else other]
    original, before = box.db.read_bytes(), trial_count(box.db)
    whole = seconds_of(box, *command)
    after = trial_count(box.db)
    assert after == 21 * before
    rng = random.Random(1)
    kills = 0
    while kills < 50:
        box.db.with_name(box.db.name + "-journal").unlink(missing_ok=True)
        box.db.write_bytes(original)
        kills += kill_after(box, rng.uniform(0, whole), *command)
        box.run("db", "list")
        assert trial_count(box.db) in (before, after)
    box.run(*command)
    assert trial_count(box.db) == after


def test_eight_writers_and_a_reader(box):
    job = box.job(block=BLOCKS)
    box.tune(sizes=64, block=BLOCKS)
    writers = [box.start("tune", job, "--sizes", f"{256 + i},{1024 + i}") for i in range(8)]
    while any(writer.poll() is None for writer in writers):
        assert box.query(64)["match"] == "exact"
    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(box.json("db", "list")["workloads"][0]["sizes"]) == 17
    assert trial_count(box.db) > 0


def cost_of(box, *command):
    """CPU seconds, and the peak of memory in MiB."""
    usage = box.folder / "usage"
    box.wrapper = ["/usr/bin/time", "-o", usage, "-f", "%U %S %M"]
    box.run(*command)
    box.wrapper = []
    user, system, kib = map(float, usage.read_text().split())
    return user + system, kib / 1024


def test_ten_times_the_database_costs_about_ten_times_as_much(box):
    box.tune(sizes="256..4096", block=BLOCKS)
    costs = {}
    for copies in (200, 2000):
        source, target = box.folder / f"{copies}.db", box.folder / f"merged-{copies}.db"
        box.run("db", "import", multiplied(box, copies), "--db", source)
        print(f"\n{trial_count(source)} trials")
        for name, command in {
            "merge": ["db", "merge", source, "--db", target],
            "dump": ["db", "dump", "--db", source, "-o", "out"],
            "report": ["report", "--db", source, "-o", "out"],
        }.items():
            costs[name, copies] = cost_of(box, *command)
            print("{}: {:.2f} s, {:.0f} MiB".format(name, *costs[name, copies]))
    for name in ("merge", "dump", "report"):
        for small, large in zip(costs[name, 200], costs[name, 2000], strict=True):
            assert large < 14 * small, name


@pytest.mark.parametrize("flags", [[], ["--winners"]])
def test_t4_is_valid_against_kernel_tuners_schema(box, flags):
    for block, fault in {64: "trap", 128: "skip_tail", 512: "refuse"}.items():
        box.rule(block=block, fault=fault)
    box.tune(block=BLOCKS)
    document = json.loads(box.run("db", "dump", "--format", "t4", *flags))
    schema = Path(os.environ["TEST_KERNEL_TUNER"], "schema/T4/1.0.0/results-schema.json")
    assert document["results"]
    jsonschema.validate(document, json.loads(schema.read_text()))
