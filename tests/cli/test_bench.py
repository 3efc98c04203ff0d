"""`bench`, on the stand-in's simulated times."""

import pytest
from jobs import EXAMPLES
from sandbox import N

ADD = ["--expr", "c = a + b"]
KERNEL = "__global__ void k({}) {{}}\n"


def bench(box, *flags, status=0):
    (result,) = box.json("bench", *flags, "-n", N, status=status)["results"]
    return result


def by_role(result):
    return {role: runner for runner in result["runners"] for role in runner["roles"]}


@pytest.fixture
def tuned(box):
    """So that `bench` need not search the whole space."""
    box.tune("--dtype", "f16,bf16,f32", block=[256])
    return box


def test_all_race_in_the_same_rounds_and_only_the_tuning_is_stored(box):
    box.rule(block=128, factor=0.9)
    box.rule(block=64, factor=1.5)
    box.rule(block=32, fault="skip_tail")
    flags = [box.job(block=[128, 256]), "--config", "block=64", "--config", "block=32"]
    result = bench(box, *flags)
    winner, default, slow, wrong, copy = result["runners"]
    assert [winner["roles"], default["roles"], copy["roles"]] == [["winner"], ["default"], ["copy"]]
    assert (winner["config"]["block"], winner["measured"]["outcome"]) == (128, "best")
    assert slow["measured"]["ratio"] == pytest.approx(1.5 / 0.9, rel=0.01)
    assert slow["measured"]["outcome"] == "slower"
    assert (wrong["status"], wrong["measured"]) == ("wrong_output", None)
    counts = {len(each["measured"]["samples_us"]) for each in (winner, default, slow, copy)}
    assert len(counts) == 1 and counts.pop() >= 30
    assert (result["bytes"], result["flops"], result["diagnosis"]["limit"]) == (6 * N, N, "launch")
    races = box.records("race")
    bench(box, *flags)
    assert box.records("race") == races


def test_a_large_size_is_bound_by_dram_and_has_a_ceiling(box):
    text = box.run("bench", box.job(block=[256]), "--op", "copy", "--dtype", "f64", "-n", "2^19")
    assert "limit     DRAM" in text and "of the ceiling" in text


def test_dtypes_stand_side_by_side(tuned):
    assert "Dtypes of add" in tuned.run("bench", "--dtype", "f32,bf16", "-n", N)


def test_a_debug_build_is_named_as_the_cause(tuned):
    tuned.rule(block=64, factor=3)
    flags = [EXAMPLES / "bf16_add.cu", *ADD, "--block", 64, "--flags", "-O3 -G"]
    result = bench(tuned, *flags)
    assert result["dtype"] == "bf16"
    assert by_role(result)["user"]["findings"][0]["kind"] == "debug_build"
    text = tuned.run("bench", *flags, "-n", N)
    assert "3.0 times as slow" in text and "-G" in text and "vectune export --dtype bf16" in text


def test_a_kernel_races_only_in_its_own_dtype(tuned):
    flags = ["bench", EXAMPLES / "bf16_add.cu", *ADD, "-n", N, "--dtype"]
    results = tuned.json(*flags, "f32,bf16")["results"]
    assert ["user" in by_role(result) for result in results] == [False, True]
    assert "are bf16" in tuned.error(*flags, "f32")


def test_the_launch_is_found_by_trial(tuned):
    tuned.script["own_per_thread"] = 4
    user = by_role(bench(tuned, EXAMPLES / "half8.cu", *ADD, "--block", 32))["user"]
    assert (user["status"], user["config"]["per_thread"]) == ("ok", 4)
    assert "alignas(16)" in user["findings"][0]["fix"]
    user = by_role(bench(tuned, EXAMPLES / "half8.cu", *ADD, "--grid", "1", status=1))["user"]
    assert user["status"] == "wrong_output"


def test_an_update_smaller_than_the_tolerance_must_still_be_made(box):
    step = ["--expr", "w -= 0.001 * g"]
    box.tune(*step, block=[256])
    box.script["own_per_thread"] = 1
    (box.folder / "my.cu").write_text(KERNEL.format("__half* w, const __half* g, int n"))
    assert by_role(bench(box, "my.cu", *step))["user"]["config"]["per_thread"] == 1


def test_vectors_of_floats_suggest_f32(tuned):
    (tuned.folder / "my.cu").write_text(KERNEL.format("float4* x, float4* y, float4* z, int n"))
    assert bench(tuned, "my.cu", *ADD)["dtype"] == "f32"


def test_a_jobs_own_kernel_is_tuned_and_raced(box):
    result = bench(box, EXAMPLES / "transpose.toml", "--config", "tile=16")
    assert (result["bytes"], result["flops"]) == (8 * N, 0)
    assert by_role(result)["given"]["config"] == {"rows": 8, "tile": 16}
    assert {runner["status"] for runner in result["runners"]} == {"ok"}


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        (KERNEL.format("uint4* a, uint4* b, uint4* c"), ADD, "Name the dtype"),
        (KERNEL.format("float a, float* b, float* c"), ADD, "add --scalar a"),
        (KERNEL.format("float* a"), [], "say what the kernel computes"),
        (KERNEL.format("float* a, float* b"), ADD, "no parameter for the expression's c"),
        (KERNEL.format("float* a, float* b, float* c, int n, int m"), ADD, "parameter m"),
        (KERNEL.format("float* a") + "__global__ void j() {}", ADD, "--kernel: k, j"),
        ("template <int U>\n" + KERNEL.format("float* a"), ADD, "is a template"),
        (KERNEL.format("float* a, float* b"), ["--op", "sum"], "not with a sum"),
        (KERNEL.format("float* a, float* b, float* c"), [*ADD, "--grid", "n /"], "bad quantity"),
    ],
)
def test_a_kernel_that_does_not_fit_is_refused_before_the_gpu_is_opened(
    box, source, flags, message
):
    box.remove_driver()
    (box.folder / "my.cu").write_text(source)
    assert message in box.error("bench", "my.cu", *flags)


def test_a_compile_error_names_the_line(tuned):
    (tuned.folder / "my.cu").write_text("\n__global__ void k(float* a, float* b, float* c) { x; }")
    assert "my.cu(2)" in tuned.error("bench", "my.cu", *ADD, "-n", N)


def test_bad_flags_are_refused(box):
    assert "blok" in box.error("bench", "--config", "blok=64")
    assert ".cu file" in box.error("bench", "--block", 64)
