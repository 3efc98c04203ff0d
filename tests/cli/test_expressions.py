"""Expressions, from the command line to the stored result and the export."""

import re
import shlex

import pytest
from jobs import job_text
from sandbox import N

MOMENTUM = ["--expr", "m = beta*m + g; p -= lr*m", "--scalar", "beta,lr", "--dtype", "f32"]
SWIGLU = ["--expr", "out = silu(g) * u", "--dtype", "bf16"]


@pytest.fixture(scope="module")
def tuned(module_box):
    """MOMENTUM, which block=128 wins."""
    module_box.rule(block=128, factor=0.9)
    module_box.tune(*MOMENTUM, block=[128, 256])
    return module_box


def declaration(header):
    """The exported function as the opening comment gives it, on one line and without the stream."""
    text = re.sub(r"\n// *", " ", header).replace("( ", "(")
    return re.search(r"cudaError_t vectune::(.*?), cudaStream_t", text).group(1) + ")"


def suggested(text):
    """The arguments of the vectune command in a message."""
    return shlex.split(re.search(r"`vectune (.*)`", text).group(1))


def test_work_is_counted_from_the_expression(tuned):
    measured = tuned.query(N, *MOMENTUM)["measured"]
    # Three arrays are read and two written.
    assert (measured["bytes"], measured["flops"]) == (5 * 4 * N, 4 * N)
    assert measured["gbps"] == pytest.approx(5 * 4 * N / measured["time_us"] / 1000, abs=0.1)
    assert f"{5 * 4 * N} bytes and {4 * N} FLOPs" in tuned.run("query", N, *MOMENTUM)


def test_another_spelling_finds_the_result_and_is_not_tuned_again(tuned):
    text = "v[i] = grad[i] + v[i]*mu\nstep = v[i] * rate; w[i] = w[i] - step"
    flags = ["--expr", text, "--scalar", "rate,mu", "--dtype", "f32"]
    answer = tuned.query(N, *flags)
    assert answer == tuned.query(N, *MOMENTUM) and answer["config"]["block"] == 128
    assert tuned.winner(*flags, block=[128, 256])["status"] == "already_tuned"
    assert tuned.launches() == []


@pytest.mark.parametrize(
    "change", [["--scalar", "beta"], ["--scalar", "beta,lr", "--fast-math"], []]
)
def test_another_op_is_not_answered_and_the_suggested_command_is_for_it(tuned, change):
    flags = [*MOMENTUM[:2], *change, "--dtype", "f32"]
    command = suggested(tuned.error("query", N, *flags, status=3))
    assert tuned.json(*command, "--dry-run") == tuned.json("tune", *flags, "--dry-run")


def test_the_export_has_the_winner_under_the_users_names(tuned):
    header = tuned.run("export", *MOMENTUM)
    assert "m = beta*m + g; p -= lr*m" in header and "int block = 128" in header
    assert declaration(header) == (
        "expr_f32(const float* g, float beta, float lr, float* m, float* p, size_t n)"
    )
    flags = ["--expr", "v = mu*v + d; w -= r*v", "--scalar", "mu,r", "--dtype", "f32"]
    assert declaration(tuned.run("export", *flags, "--name", "step")) == (
        "step(const float* d, float mu, float r, float* v, float* w, size_t n)"
    )


@pytest.mark.parametrize(
    ("op", "dtype", "parameters"),
    [
        ("copy", "f16", "const __half* a, __half* b"),
        ("mul", "f32", "const float* a, const float* b, float* c"),
        ("scale", "bf16", "const __nv_bfloat16* x, float alpha, __nv_bfloat16* y"),
        ("triad", "f64", "const double* b, const double* c, double alpha, double* a"),
        ("axpy", "i32", "const int* x, int alpha, int* y"),
    ],
)
def test_a_named_expression_has_the_documented_function(box, op, dtype, parameters):
    header = box.run("export", "--op", op, "--dtype", dtype, "--config", "default")
    assert declaration(header) == f"{op}_{dtype}({parameters}, size_t n)"


def test_a_named_expression_and_its_spelling_share_a_result(box):
    box.tune("--expr", "out += in*k", "--scalar", "k")
    answer = box.query(N, "--op", "axpy")
    assert (answer["op"], answer["measured"]["bytes"]) == ("axpy", 3 * 2 * N)
    box.error("query", N, "--op", "triad", status=3)


def test_fast_math_is_stored_apart_and_shows_the_error_without_it(box):
    fast = box.winner(*SWIGLU, "--fast-math")["measured"]
    box.error("query", N, *SWIGLU, status=3)
    precise = box.winner(*SWIGLU)
    assert precise["status"] == "tuned"
    assert precise["measured"]["error_without_fast_math"] is None
    error = precise["measured"]["error"]
    assert fast["error_without_fast_math"] == error
    assert 2**-11 < error["rms"] < 2**-8 and error["rms"] < error["worst"]  # One rounding to bf16.
    assert {entry["op"] for entry in box.json("db", "list")["workloads"]} == {
        "c = silu(a) * b",
        "c = silu(a) * b (fast math)",
    }
    assert "without --fast-math" in box.run("query", N, *SWIGLU, "--fast-math")
    assert "with fast math" in box.run("export", *SWIGLU, "--fast-math")
    assert "with fast math" not in box.run("export", *SWIGLU)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("skip_tail", "wrong result"), ("last_bit", "wrong result"), ("overrun", "guard")],
)
def test_a_wrong_config_never_wins_however_fast(box, fault, cause):
    box.rule(block=128, factor=0.5, fault=fault)
    assert box.winner(*MOMENTUM, block=[128, 256])["config"]["block"] == 256
    (trial,) = (trial for trial in box.trials() if trial.config["block"] == 128)
    assert trial.status == "wrong_output" and cause in trial.detail


def test_a_job_file_gives_statements_as_a_list(tuned):
    keys = 'expr = ["m = beta*m + g", "p -= lr*m"]\nscalar = ["beta", "lr"]\ndtype = "f32"\n'
    job = tuned.folder / "momentum.toml"
    job.write_text(keys + job_text())
    assert tuned.query(N, job) == tuned.query(N, *MOMENTUM)


@pytest.mark.parametrize(
    ("flags", "op"),
    [
        ([], "b = exp(a) * s1 (fast math)"),
        (["--expr", "y = k + x"], "b = s1 + a (fast math)"),
        (["--op", "sum"], "sum"),
    ],
)
def test_flags_override_a_job_and_drop_the_keys_that_no_longer_apply(box, flags, op):
    (box.folder / "job.toml").write_text('expr = "y = k*exp(x)"\nscalar = "k"\nfast_math = true\n')
    (problem,) = box.json("tune", "job.toml", *flags, "--sizes", N, "--dry-run")["problems"]
    assert problem["op"] == op


@pytest.mark.parametrize("command", [["tune"], ["query", N], ["export"]])
def test_a_fault_gets_a_caret_before_the_gpu_or_the_database_is_touched(box, command):
    assert box.error(*command, "--expr", "c = a + * b").endswith("\n  c = a + * b\n          ^\n")
    assert box.calls() == [] and not box.db.exists()


def test_a_fault_in_a_job_file_gets_its_line_too(box):
    (box.folder / "job.toml").write_text('dtype = "f32"\nexpr = "c = sigmod(a)"\n')
    message = box.error("tune", "job.toml")
    assert "job.toml:2: " in message and message.endswith("\n  c = sigmod(a)\n      ^\n")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--expr", "c = a" + " + a" * 25_000], "over the limit of 1000"),
        (["--expr", "c = " + "(" * 33 + "a" + ")" * 33], "32 levels"),
        (["--expr", "z = x*a*b*c*d*e*f*g*h*j", "--scalar", "a,b,c,d,e,f,g,h,j"], "8 scalars"),
        (["--expr", "y = k*x", "--scalar", "k=2"], "an argument of the exported function"),
        (["--expr", "c = a / b", "--dtype", "f32,i32"], "i32 has no '/'"),
        (["--expr", "c = exp(a)", "--dtype", "i32"], "i32 has no 'exp'"),
        (["--expr", "c = a", "--op", "copy"], "--expr"),
        (["--op", "c = a + b"], "give it as expr"),
        (["--op", "axpi"], "'axpy'"),
        (["--op", "axpy", "--scalar", "alpha"], "--scalar is for --expr"),
        (["--expr", "c = a", "--rows", "2"], "--rows is for --op sum_rows"),
    ],
)
def test_bad_input_is_refused_briefly_with_its_cause(box, flags, cause):
    message = box.error("tune", *flags, "--dry-run")
    assert cause in message and len(message) < 500


def test_db_list_shows_the_spelling_that_last_tuned_it(box):
    def listed():
        (workload,) = box.json("db", "list")["workloads"]
        assert workload["op"] == "c = silu(a) * b"
        assert workload["spelling"] in box.run("db", "list")
        return workload["spelling"]

    box.tune(*SWIGLU, block=[256])
    assert listed() == "--expr 'out = silu(g) * u'"
    box.tune("--expr", "h = up * silu(gate)", "--dtype", "bf16", sizes=2 * N, block=[256])
    assert listed() == "--expr 'h = up * silu(gate)'"
    assert "out = silu(g) * u" in box.run("db", "list", "--runs")


def test_a_wrong_result_names_its_array_and_values(box):
    box.rule(block=128, fault="zeros")
    box.tune("--expr", "first = 2 + 0 * x; second = 3 + 0 * x", block=[128, 256])
    (detail,) = {trial.detail for trial in box.trials()} - {""}
    assert re.search(r": (first\[0\] is 0, not 2|second\[0\] is 0, not 3)$", detail)
