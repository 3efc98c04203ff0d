"""Faulty kernels on a real GPU become recorded trials, and a sound one wins."""

import json
import os
import re

import pytest
from tools import HERE, ROOT, VECTUNE, output_of, run, trials_in

STATUS_BY_UNROLL = {
    1: "ok",
    2: "crashed",
    3: "wrong_output",
    4: "wrong_output",
    5: "compile_error",
    6: "timed_out",
    7: "ok",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("faults")


@pytest.fixture(scope="module")
def result(folder):
    sound = (ROOT / "templates" / "elementwise" / "plain.cuh").read_text()
    assert sound.count("void plain(") == 1
    faulty = (HERE / "faulty_plain.cuh").read_text()
    (folder / "plain.cuh").write_text(sound.replace("void plain(", "void sound_plain(") + faulty)
    options = ["--templates", folder, "--timeout", "1s", "--exhaustive", "--no-shipped", "--json"]
    command = [VECTUNE, "tune", HERE / "faults.toml", "--db", folder / "faults.db", *options]
    done = run(*command, timeout=60, env=os.environ | {"XDG_CACHE_HOME": str(folder)})
    (only,) = json.loads(output_of(done))["results"]
    return only


def test_failures_are_counted(result):
    counted = {status: count for status, count in result["failures"].items() if count}
    assert counted == {"crashed": 1, "wrong_output": 2, "compile_error": 1, "timed_out": 1}


def test_a_sound_config_wins(result):
    assert STATUS_BY_UNROLL[result["config"]["unroll"]] == "ok"


@pytest.mark.usefixtures("result")
def test_each_fault_is_recorded_against_its_own_config(folder):
    recorded = {}
    for config, status, _ in trials_in(folder / "faults.db"):
        recorded.setdefault(int(re.search(r"unroll=(\d+)", config)[1]), set()).add(status)
    assert recorded == {unroll: {status} for unroll, status in STATUS_BY_UNROLL.items()}
