"""Ctrl-C, SIGKILL and a second writer."""

import signal
import time
from pathlib import Path

import pytest
from sandbox import PATIENCE_S, N, wait_until

BLOCKS = [128, 256, 512]
SIZES = "1024,2048,4096"


def children_of(process):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        if f"\nPPid:\t{process.pid}\n" in read_if_there(status):
            found.append(status)
    return found


def read_if_there(status):
    try:
        return status.read_text()
    except OSError:
        return ""


def is_running(status):
    text = read_if_there(status)
    return bool(text) and "State:\tZ" not in text


def start_and_hang_at_the_last_size(box):
    box.rule(block=128, n=4096, fault="hang")
    process = box.start("tune", box.job(block=BLOCKS), "--sizes", SIZES, "--timeout", "10m")
    wait_until(lambda: ["hang"] in box.calls())
    box.script["rules"] = []
    children = children_of(process)
    assert len(children) >= 2  # The GPU worker and a compiler.
    return process, children


def statuses_of_a_rerun(box):
    return [result["status"] for result in box.tune(sizes=SIZES, block=BLOCKS)["results"]]


def test_ctrl_c_during_a_hang_ends_within_2_s_keeps_results_and_leaves_no_process(box):
    process, children = start_and_hang_at_the_last_size(box)
    start = time.monotonic()
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate(timeout=PATIENCE_S)
    assert time.monotonic() - start < 2
    assert process.returncode == 130
    assert "resume" in stderr
    assert not any(map(is_running, children))
    assert statuses_of_a_rerun(box) == ["already_tuned", "already_tuned", "tuned"]
    assert {trial.status for trial in box.trials()} == {"ok"}


def test_sigkill_during_a_hang_leaves_no_process(box):
    process, children = start_and_hang_at_the_last_size(box)
    process.kill()
    wait_until(lambda: not any(map(is_running, children)))
    assert statuses_of_a_rerun(box) == ["already_tuned", "already_tuned", "tuned"]


@pytest.mark.parametrize("log_bytes", [1, 5_000, 60_000, 150_000, 300_000])
def test_sigkill_at_any_moment_loses_nothing_committed_and_the_rerun_resumes(box, log_bytes):
    # The hang keeps the run from ending first.
    box.rule(block=128, n=4096, fault="hang")
    process = box.start("tune", box.job(block=BLOCKS), "--sizes", SIZES, "--timeout", "10m")
    wait_until(box.log.exists)
    wait_until(lambda: box.log.stat().st_size >= log_bytes or ["hang"] in box.calls())
    committed = box.records("race")
    process.kill()
    process.wait()
    kept = box.records("race")
    assert kept[: len(committed)] == committed

    box.script["rules"] = []
    done = sum(race["kind"] == "verdict" for race in kept)
    assert statuses_of_a_rerun(box) == ["already_tuned"] * done + ["tuned"] * (3 - done)
    assert box.records("race")[: len(kept)] == kept


def test_search_that_was_interrupted_halfway_goes_on_where_it_was(box):
    space = {"block": list(range(32, 1025, 32)), "waves": list(range(16))}
    box.rule(block=1024, fault="hang")
    process = box.start("tune", box.job(**space), "--sizes", N, "--exhaustive", "--timeout", "10m")
    wait_until(lambda: ["hang"] in box.calls())
    process.terminate()
    assert process.wait(PATIENCE_S) == 130

    def tried():
        return len({tuple(trial.config.values()) for trial in box.trials()})

    before = tried()
    assert 100 < before < 512
    box.script["rules"] = []
    # The slack is for the leaders, which are timed again.
    assert box.winner("--exhaustive", **space)["candidates"] < 512 - before + 100
    assert tried() == 512


def test_two_writers_both_finish(box):
    job = box.job(block=BLOCKS)
    writers = [box.start("tune", job, "--sizes", SIZES, "--dtype", d) for d in ("f16", "f32")]
    for writer in writers:
        _, stderr = writer.communicate(timeout=PATIENCE_S)
        assert writer.returncode == 0, stderr
    workloads = box.json("db", "list")["workloads"]
    assert {entry["dtype"]: entry["local"] for entry in workloads} == {"f16": 3, "f32": 3}
