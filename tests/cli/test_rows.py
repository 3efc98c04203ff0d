"""Row-wise ops and several dtypes, from the command line to the stored result and the export."""

import ast
import re

import pytest
from jobs import parse_config
from toolkit import LOAD_INLINE, NVCC, STRICT, machine_code, nvrtc, run

NORM = ["--op", "rmsnorm", "--dtype", "bf16"]
QUANTIZE = ["--expr", "k = amax(abs(x), 32) / 448; s[row, col / 32] = k; q = x / k"]
TEAMS = {"keep": "registers", "vec_bytes": 16, "threads": [32, 64], "block_rows": 1, "cluster": 1}
TEAMS |= {"preload": "off", "load": "default", "store": "default", "dependent": "off"}
VECTORS = {"load": "default", "vec_bytes": 16, "unroll": 1, "block": [128, 256]}
VECTORS |= {"store": "default", "dependent": "off"}


def job(box, space, head='cache = "cold"'):
    lines = [head, "[space]", *(f"{name} = {values!r}" for name, values in space.items())]
    (box.folder / "rows.toml").write_text("\n".join(lines))
    return "rows.toml"


def tune(box, shapes, *flags, space=TEAMS, status=0):
    return box.json("tune", job(box, space), "--shapes", shapes, *flags, status=status)["results"]


@pytest.fixture(scope="module")
def tuned(module_box):
    """32 threads win with 2 rows, and 64 with 32."""
    module_box.rule(block=32, n=2 * 512, factor=0.8)
    module_box.rule(block=64, n=32 * 512, factor=0.8)
    tune(module_box, "2x512,32x512", *NORM)
    return module_box


def test_work_counts_a_broadcast_once_and_each_array_in_its_dtype(tuned, box):
    answer = tuned.query("32x512", *NORM)
    assert (answer["shape"], answer["n"], answer["match"]) == ([32, 512], 32 * 512, "exact")
    assert answer["measured"]["bytes"] == 2 * (2 * 32 * 512 + 512)
    (result,) = tune(box, "4x256", *QUANTIZE, "--types", "q=e4m3,s=f32")
    assert result["measured"]["bytes"] == 4 * (256 * (2 + 1) + 8 * 4)


@pytest.mark.parametrize(("rows", "threads"), [(1, 32), (7, 32), (9, 64), (10**6, 64)])
def test_an_untuned_row_count_gets_the_nearest_of_its_width(tuned, rows, threads):
    answer = tuned.query(f"{rows}x512", *NORM)
    assert (answer["config"]["threads"], answer["match"]) == (threads, "nearest")


def test_another_width_gets_a_general_kernel_and_no_time(tuned):
    answer = tuned.query("16x1024", *NORM)  # As many elements as a tuned shape has.
    assert (answer["match"], answer["measured"]) == ("general", None)
    assert "Tune with --shapes 16x1024" in tuned.stderr
    assert "not measured" in tuned.run("query", "16x1024", *NORM)


def test_only_shapes_of_one_width_are_compared(box):
    printed = box.run("tune", job(box, TEAMS), "--shapes", "2x512,4x512,2x256", *NORM)
    races = box.records("race")
    compared = {tuple(race["shape"]) for race in races if race.get("kind") == "cross"}
    assert compared == {(2, 512), (4, 512)} and "One config for all" not in printed


def test_with_no_result_the_suggested_command_has_the_shape(box):
    assert "tune --op rmsnorm --dtype bf16 --shapes 8x64 " in box.error(
        "query", "8x64", *NORM, status=3
    )


def test_the_named_op_is_only_an_expression(tuned):
    flags = ["--expr", "o = v * rsqrt(mean(v**2) + e) * g[col]", "--scalar", "e", "--dtype", "bf16"]
    assert tuned.query("2x512", *flags) == tuned.query("2x512", *NORM)
    assert "* v, size_t v_stride, const __nv_bfloat16* g" in tuned.run("export", *flags)


def test_the_header_chooses_by_width_then_rows_and_ends_with_general_kernels(tuned):
    header = tuned.run("export", *NORM)
    choices = re.findall(r"if \((.*?)(?: && )?launches\(", header)
    assert choices[:2] == ["rows <= 8 && cols == 512", "cols == 512"] and choices[-1] == ""
    assert "__cluster" not in header and "cp.async" not in header


def test_results_survive_a_dump(tuned, box):
    tuned.run("db", "dump", "-o", box.folder / "rows.jsonl")
    box.run("db", "import", "rows.jsonl")
    assert box.query("32x512", *NORM) == tuned.query("32x512", *NORM)


def test_bench_and_inspect_take_a_shape(tuned):
    (result,) = tuned.json("bench", job(tuned, TEAMS), *NORM, "-n", "32x512")["results"]
    winner = result["runners"][0]
    assert "winner" in winner["roles"] and winner["config"]["threads"] == 64
    assert result["bytes"] == 2 * (2 * 32 * 512 + 512)
    assert "threads=64" in tuned.run("inspect", *NORM, "-n", "32x512")


@pytest.mark.parametrize("fault", ["skip_tail", "overrun", "clobber", "zeros", "nan"])
def test_a_wrong_config_never_wins(box, fault):
    box.rule(block=32, factor=0.5, fault=fault)
    (result,) = tune(box, "3x516", *NORM, space=TEAMS | {"vec_bytes": 8})
    assert result["config"]["threads"] == 64
    assert box.statuses("threads")[32] == "wrong_output"


def test_a_wrong_result_names_its_array_and_values(box):
    box.rule(block=32, fault="zeros")
    tune(box, "3x512", "--expr", "y = 0 * sum(x) + 5")
    assert {trial.detail.partition(": ")[2] for trial in box.trials()} == {"", "y[0] is 0, not 5"}


def test_a_check_that_cannot_fail_says_so(box):
    flags = ["--expr", "y = x / sum(x - mean(x))", "--dtype", "f32", "--shapes", "2x512"]
    box.run("tune", job(box, TEAMS), *flags, status=2)
    assert "cannot tell right from wrong" in box.stderr


def test_with_no_state_named_there_is_an_all_rounder(box):
    box.run("tune", job(box, VECTORS, ""), "--op", "silu_mul", "--shapes", "4x256")
    states = box.query("4x256", "--op", "silu_mul")["states"]
    assert list(states) == ["cold", "clean", "stream", "fed"]


def test_adamw_with_two_dtypes_is_one_flat_kernel_and_a_job_can_say_so(box):
    text = "m = b1*m + (1 - b1)*g; v = b2*v + (1 - b2)*g*g; p -= lr * m / (sqrt(v) + eps)"
    scalars = ["b1", "b2", "lr", "eps"]
    head = (
        f'cache = "cold"\ndtype = "f32"\nexpr = "{text}"\nscalar = {scalars}\n[types]\ng = "bf16"'
    )
    (result,) = box.json("tune", job(box, VECTORS, head), "--sizes", 1000)["results"]
    assert result["measured"]["bytes"] == 1000 * (2 + 6 * 4)
    flags = ["--expr", text, "--scalar", ",".join(scalars), "--dtype", "f32"]
    assert box.query(1000, *flags, "--types", "g=bfloat16")["config"] == result["config"]
    box.error("query", 1000, *flags, status=3)
    assert "(const __nv_bfloat16* g, float b1" in box.run("export", "rows.toml")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([*QUANTIZE, "--shapes", "4x100"], "32 columns at a time, which does not divide the width"),
        ([*NORM, "--shapes", "2^30x2^30"], "over the limit"),
        ([*NORM, "--shapes", "4x0"], "nothing to time"),
        ([*NORM, "--shapes", "4x4x4"], "3 sides"),
        ([*NORM, "--sizes", "16x4096"], "--shapes, not sizes"),
        (NORM, "no shape is given"),
        (["--op", "softmax", "--dtype", "i32", "--shapes", "4x4"], "computes in floating point"),
        (["--op", "softmax", "--dtype", "e4m3", "--shapes", "4x4"], "--types"),
        (["--op", "softmax", "--types", "y=fp8", "--shapes", "4x4"], "e4m3"),
        (["--op", "add", "--types", "c=f32"], "--types is for --expr"),
    ],
)
def test_bad_input_is_refused_with_its_cause(box, flags, cause):
    assert cause in box.error("tune", *flags, "--dry-run")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("s = sum(x)", "For one element each, write s[row]"),
        ("e = exp(x - max(x, -1)); y = e / sum(e)", "write amax or amin"),
    ],
)
def test_a_likely_slip_gets_a_warning(box, text, advice):
    box.run("tune", "--expr", text, "--shapes", "4x4", "--dry-run")
    assert advice in box.stderr


def test_a_shape_that_fits_alone_fits_after_a_smaller_one(box):
    box.script["gpus"][0]["memory_bytes"] = 17_000_000
    results = tune(box, "1000x256,3000x256", *NORM, space=TEAMS | {"threads": 32})
    assert [each["status"] for each in results] == ["tuned"] * 2


def test_fed_writes_the_rows_however_the_op_is_spelt(box):
    def time_us(*flags):
        (result,) = tune(box, "64x256", *flags, "--cache", "fed", "--force")
        return result["measured"]["time_us"]

    weight_first = ["--expr", "y = w[col] * (x * rsqrt(mean(x*x) + eps))", "--scalar", "eps"]
    box.script["noise"] = 0
    assert time_us(*weight_first) == time_us("--op", "rmsnorm")


def test_a_cold_winner_is_tried_as_a_dependent_launch_for_the_all_rounder(box):
    space = {name: values for name, values in TEAMS.items() if name != "dependent"}
    box.script["rules"] = [{"block": 64, "factor": 0.5}]
    # The second shape is too small and too near the first for a search of its own.
    box.run("tune", job(box, space, head=""), *NORM, "--shapes", "2x1024,4x1024")
    races = box.records("race")
    configs = {
        standing[0]
        for race in races
        if race.get("kind") == "all_round" and race["shape"] == [4, 1024]
        for standing in race["standings"]
    }
    launches = {parse_config(each)["dependent"] for each in configs if "threads=64" in each}
    assert launches == {"off", "wait", "early"}


@pytest.mark.parametrize(
    ("flags", "config"),
    [
        (NORM, "keep=registers,threads=64,preload=on,load=cs,dependent=early"),
        (["--op", "softmax"], "keep=registers,threads=32,cluster=2,store=cs"),
        (["--op", "silu_mul_fp8"], "keep=shared,threads=32"),
        (["--op", "bias_gelu"], "unroll=2,block=64,preload=on"),
        (["--op", "silu_mul"], "block=64,prefetch_kib=512,pad_kib=36"),
    ],
)
def test_each_format_builds_to_the_timed_machine_code(box, flags, config):
    box.use_own_compile_cache()
    tune(
        box, "2x1024", *flags, space=(TEAMS if "keep" in config else VECTORS) | parse_config(config)
    )
    timed = set().union(*map(machine_code, box.modules()))

    def export(form):
        return box.run("export", *flags, "--config", config, "-n", "2x1024", "--format", form)

    # NVRTC takes no host code. nvcc does, but computes addresses in shared memory its own way.
    header = export("cuda")
    device = re.search(r"namespace vectune \{(.*?)// The memory of", header, re.S)[1]
    own = re.search(r"// Here .*?\n}\n\n(?=// A general)", header, re.S)[0]
    (code,) = machine_code(nvrtc(device + own.replace("static __global__", "__global__") + "}"))
    assert code in timed

    source, first, *_ = (
        ast.literal_eval(text) for text in re.findall(r'=\s?(b""".*?""")', export("torch"), re.S)
    )
    assert machine_code(nvrtc((source + first).decode())) <= timed
    assert len(machine_code(nvrtc(export("kernel")))) == 1


@pytest.mark.parametrize(
    ("flags", "nvcc_flags"),
    [
        (["--op", "rmsnorm_fp8", "--dtype", "bf16,f16"], ["-arch=sm_75", *LOAD_INLINE]),
        (["--op", "softmax", "--config", "keep=shared,threads=64,cluster=2"], ["-arch=sm_90"]),
        (["--expr", "y = rotate_half(x, 64) * m[col % 64]", "--types", "m=bool"], ["-arch=sm_80"]),
    ],
)
def test_a_self_test_builds_with_no_warning(box, flags, nvcc_flags):
    config = [] if "--config" in flags else ["--config", "default"]
    box.run("export", *flags, *config, "-n", "4x1024", "--self-test", "-o", "test.cu")
    run(box, NVCC, *STRICT, *nvcc_flags, "-c", "test.cu")


def test_two_headers_share_a_file(tuned):
    tuned.run("export", *NORM, "-o", "norm.cuh")
    tuned.run("export", "--op", "silu_mul", "--config", "default", "-n", "1x64", "-o", "act.cuh")
    tuned.run("export", "--config", "default", "-o", "add.cuh")
    includes = "".join(f'#include "{name}.cuh"\n' for name in ("norm", "act", "add", "norm"))
    (tuned.folder / "all.cu").write_text(includes)
    run(tuned, NVCC, *STRICT, "-c", "all.cu")


def test_spans_are_subscripts(box):
    def title(*flags):
        return box.json("tune", *flags, "--shapes", "4x8", "--dry-run")["problems"][0]["op"]

    spanned = ["--expr", "y = x * s + b", "--spans", "b=col,s=row"]
    assert title(*spanned) == title("--expr", "y = x * s[row] + b[col]")
    assert title("--expr", "y = silu(g) * u", "--spans", "g=both") == "silu_mul"
    assert "Spans: b=col,s=row" in box.run("export", *spanned, "--config", "default")
    for spans, cause in [
        ("y=row", "'y' is written"),
        ("w=row", "'w' is given two spans"),
        ("x=row,x=col", "'x' is given two spans"),
        ("z=col", "'z'"),
        ("x=cols", "b=col, b=row or b=both"),
    ]:
        flags = ["--expr", "y = x * w[col]", "--spans", spans, "--shapes", "4x8", "--dry-run"]
        assert cause in box.error("tune", *flags)
