"""What a later run takes over from an earlier one."""

import re

import pytest
from jobs import edited_templates
from sandbox import N

BLOCKS = [128, 256, 512]


def test_finished_job_is_not_repeated_without_force(box):
    first = box.tune(sizes="1024,4096", block=BLOCKS)["results"]
    races = box.records("race")
    again = box.tune(sizes="1024,4096", block=BLOCKS)["results"]
    assert [result["measured"] for result in again] == [result["measured"] for result in first]
    assert "--force" in box.stderr
    assert box.launches() == []
    assert box.records("race") == races

    forced = box.tune("--force", sizes="1024,4096", block=BLOCKS)["results"]
    assert [(result["status"], result["candidates"]) for result in forced] == [("tuned", 3)] * 2


def test_adding_one_block_size_reuses_earlier_work(box):
    blocks = list(range(32, 1024, 32))
    for block in blocks:
        box.rule(block=block, factor=1 + block / 1000)
    waves = list(range(8))
    box.tune("--exhaustive", block=blocks, waves=waves)
    wider = box.winner("--exhaustive", block=[*blocks, 1024], waves=waves)
    assert wider["config"]["block"] == 1024
    # Only the leaders are timed again.
    assert {launch.block for launch in box.launches() if launch.block > 512} == {1024}


def test_adding_a_size_tunes_only_that_size(box):
    box.tune(block=BLOCKS)
    results = box.tune(sizes=f"{N},{2 * N}", block=BLOCKS)["results"]
    assert [result["status"] for result in results] == ["already_tuned", "tuned"]


def test_editing_the_kernel_discards_old_timings(box):
    box.rule(block=128, factor=0.5)
    box.tune(block=BLOCKS)
    edit = edited_templates(box.folder / "edit", "struct Edited {};")
    box.script["rules"] = [{"block": 512, "factor": 0.9}]
    result = box.winner("--templates", edit, block=BLOCKS)
    assert (result["status"], result["candidates"], result["config"]["block"]) == ("tuned", 3, 512)
    assert box.query(N, "--templates", edit)["config"]["block"] == 512
    assert box.query(N)["config"]["block"] == 128


def test_editing_a_comment_keeps_them(box):
    box.tune(block=BLOCKS)
    edit = edited_templates(box.folder / "edit", "// A remark.")
    assert box.winner("--templates", edit, block=BLOCKS)["status"] == "already_tuned"


def cache_files(box):
    return {path: path.stat().st_mtime_ns for path in box.cache.glob("*/*")}


def test_compiled_kernels_are_shared_across_sizes_and_runs(box):
    box.use_own_compile_cache()
    box.tune(unroll=[1, 2], block=BLOCKS)
    files = cache_files(box)
    box.tune(sizes=2 * N, unroll=[1, 2], block=BLOCKS, resident=[0, 2048])
    assert files and cache_files(box) == files


def test_damaged_compile_cache_is_rebuilt(box):
    box.use_own_compile_cache()
    box.tune()
    for part in ("modules", "kernels"):
        for path in (box.cache / part).iterdir():
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        assert box.winner("--force")["failures"] == {}


@pytest.mark.parametrize(("mib", "stays"), [(500, True), (513, False)])
def test_compile_cache_is_emptied_past_its_limit(box, mib, stays):
    box.use_own_compile_cache()
    (box.cache / "modules").mkdir()
    with (box.cache / "modules" / "old").open("wb") as sparse:
        sparse.truncate(mib << 20)
    assert box.winner()["failures"] == {}
    assert (box.cache / "modules" / "old").exists() == stays


def test_compile_cache_that_cannot_be_written_is_done_without(box):
    (box.folder / "file").touch()
    box.variables["XDG_CACHE_HOME"] = str(box.folder / "file")
    assert box.winner()["failures"] == {}


def test_search_that_its_budget_cut_short_stays_open(box):
    space = {"block": [64, 128, 256, 512], "waves": list(range(40))}
    box.rule(block=64, fault="hang")  # The first round outlasts the budget on any host.
    assert box.winner("--budget", "3s", "--timeout", "3s", **space)["candidates"] < 20
    assert "cut 1 of 1 searches short" in box.stderr
    box.script["rules"] = []
    assert box.winner(**space)["status"] == "tuned"
    assert box.winner(**space)["status"] == "already_tuned"


def test_forced_run_that_stopped_is_resumed_without_force(box):
    box.tune(sizes="1024,4096", block=BLOCKS)
    box.tune("--force", "--budget", "1ms", sizes="1024,4096", block=BLOCKS, status=1)
    assert "without --force" in box.stderr
    assert box.query()["source"] == "local"
    results = box.tune(sizes="1024,4096", block=BLOCKS)["results"]
    assert [(result["status"], result["candidates"]) for result in results] == [("tuned", 3)] * 2


def test_stored_winner_outside_the_job_is_said_to_stay(box):
    box.rule(block=128, factor=0.8)
    box.tune(block=BLOCKS)
    assert "outside" not in box.stderr
    assert box.winner(block=[256, 512])["config"]["block"] == 128
    assert "outside this job's space" in box.stderr


def test_a_config_that_timed_out_is_tried_once_more(box):
    box.rule(block=128, fault="hang", unless_exists=str(box.folder / "mended"))
    box.rule(block=128, factor=0.5)
    assert box.winner("--timeout", "1s", block=[256, 128])["config"]["block"] == 256
    (box.folder / "mended").touch()
    assert box.winner(block=[256, 128])["config"]["block"] == 128


def test_a_config_that_always_hangs_does_not_reopen_the_search_for_ever(box):
    box.rule(block=128, fault="hang")
    ends = [box.winner("--timeout", "1s", block=[256, 128])["status"] for _ in range(3)]
    assert ends == ["tuned", "tuned", "already_tuned"]


def test_results_from_the_future_give_way_to_a_new_tuning(box):
    box.rule(block=128, factor=0.5, unless_exists=str(box.folder / "slower"))
    box.rule(block=512, factor=0.8)
    box.tune(block=[256, 128, 512])
    dump = re.sub(r'"date":"\d{4}', '"date":"2999', box.run("db", "dump"))
    (box.folder / "slower").touch()
    box.run("db", "import", "-", "--db", "later.db", stdin=dump)
    assert (
        box.winner("--db", "later.db", "--force", block=[256, 128, 512])["config"]["block"] == 512
    )
    assert "dated in the future" in box.stderr


def test_a_stored_config_that_cannot_be_is_stale(box):
    box.tune(block=[256])
    dump = box.run("db", "dump").replace("block=256", "block=0")
    box.run("db", "import", "-", "--db", "odd.db", stdin=dump)
    (result,) = box.json("query", "2^20", "--db", "odd.db")["results"]
    assert (result["stale"], result["grid"]) == (True, 0)
    assert "cannot build" in box.error("export", "--db", "odd.db", status=3)
