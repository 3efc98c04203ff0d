"""SIGKILL at random moments."""

import json
import random
import time

import pytest
from databases import BLOCKS, multiplied, trial_count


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
