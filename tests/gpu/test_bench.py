"""The questions of docs/guide.md get their answers from `bench`."""

import json

import pytest
from tools import EXAMPLES, VECTUNE, run, transcript

ADD = ["--expr", "c = a + b"]


@pytest.fixture
def bench(tmp_path):
    def results(*arguments, status=0):
        done = run(VECTUNE, "bench", *arguments, "--db", tmp_path / "bench.db", "--json")
        assert done.returncode == status, transcript(done)
        return json.loads(done.stdout)["results"]

    return results


def runner(result, role):
    (found,) = (each for each in result["runners"] if role in each["roles"])
    return found


def test_a_debug_build_is_the_cause_and_bf16_takes_half_of_f32s_time(bench):
    f32, bf16 = bench(EXAMPLES / "bf16_add.cu", *ADD, "--flags", "-G", "--dtype", "f32,bf16")
    user = runner(bf16, "user")
    assert user["measured"]["outcome"] == "slower"
    assert user["findings"][0]["kind"] == "debug_build"
    times = [runner(each, "winner")["measured"]["time_us"] for each in (bf16, f32)]
    assert times[0] / times[1] == pytest.approx(0.5, abs=0.05)


def test_a_struct_with_no_alignment_has_narrow_loads(bench):
    (result,) = bench(EXAMPLES / "half8.cu", *ADD)
    user = runner(result, "user")
    assert user["status"] == "ok" and user["config"]["per_thread"] <= 8
    assert "alignas(16)" in user["findings"][0]["fix"]


def test_the_limit_follows_the_size(bench):
    small, large = bench(
        "--expr", "c += a + b", "--dtype", "f32", "--cache", "warm", "-n", "1e6,2^26"
    )
    assert small["diagnosis"]["limit"] in ("launch", "l2")
    assert large["diagnosis"]["limit"] == "dram"


def test_a_kernel_that_computes_something_else_is_wrong(bench):
    (result,) = bench(EXAMPLES / "bf16_add.cu", "--op", "mul", "-n", "2^20", status=1)
    assert runner(result, "user")["status"] == "wrong_output"


def test_arguments_reach_a_kernel_by_name(bench):
    what = ["--expr", "y += alpha * x", "--scalar", "alpha", "-n", "1000003"]
    (result,) = bench(EXAMPLES / "saxpy.cu", *what)
    assert runner(result, "user")["status"] == "ok"
