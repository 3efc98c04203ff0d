"""Jobs that name a user's kernel. The stand-in runs no code, so its rules plant the faults."""

import shutil

import pytest
from jobs import EXAMPLES
from toolkit import NVCC, STRICT, run

SOURCE = """#include "step.cuh"
__global__ void add(const float* a, const float* b, float* c, size_t n) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = step(a[i], b[i]);
}
"""
HEADER = "__device__ inline float step(float a, float b) { return a + b; }\n"
JOB = """source = "my.cu"
kernel = "add"
sizes = 4099
arguments = [
  { name = "a", in = "n" },
  { name = "b", in = "n" },
  { name = "c", out = "n" },
  { name = "count", value = "n" },
]
block = "threads"
grid = "cdiv(n, threads)"
check = "c = a + b"

[space]
threads = [256, 64, 128, 512]
"""
BY_REFERENCE = ('check = "c = a + b"', 'reference = { config = "threads=64" }')


def write(box, name, text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (box.folder / name).write_text(text)


@pytest.fixture
def box(box):
    write(box, "my.cu", SOURCE)
    write(box, "step.cuh", HEADER)
    write(box, "job.toml", JOB)
    return box


def tune(box, *flags, job="job.toml"):
    (result,) = box.json("tune", job, *flags)["results"]
    return result


def shapes(box):
    return {tuple(map(int, words[1:])) for words in box.calls() if words[0] == "shape"}


def test_the_fastest_config_is_stored_queried_and_exported(box):
    box.rule(block=128, factor=0.8)
    result = tune(box)
    assert (result["op"], result["dtype"]) == ("kernel add in my.cu", "f32")
    assert result["config"] == {"threads": 128}
    assert (33, 1, 128, 1, 0) in shapes(box)
    measured = result["measured"]
    assert measured["gbps"] == pytest.approx(12 * 4099 / measured["time_us"] / 1000, rel=1e-2)
    assert box.query(5000, "job.toml")["grid"] == 40
    assert "threads=128" in box.run("export", "job.toml")
    assert tune(box)["config"] == {"threads": 128}
    assert "already tuned" in box.stderr and not box.launches()


def test_a_winner_never_runs_where_the_job_rules_it_out(box):
    rules = 'constraints = ["threads != 128 or (arch >= 90 and n > 4000)"]\n[space]'
    write(box, "job.toml", JOB, ("[space]", rules))
    box.rule(block=128, factor=0.5)
    box.rule(block=64, factor=0.8)
    box.script["gpus"] = [{"name": "Acme New"}, {"name": "Acme Old", "arch": 80}]
    box.run("tune", "job.toml", "--sizes", "2050,4099", "--device", "all")
    assert {launch.n for launch in box.launches() if launch.block == 128} == {4099}
    _, size = box.json("compare", "new", "old", "job.toml")["results"]
    assert [side["basis"] for side in size["sides"]] == ["raced", "cannot_run"]
    header = box.run("export", "job.toml", "--gpu", "new", "--gpu", "old")
    assert "the configs of the first sm_80" in header and "ask_arch(arch)" in header
    (box.folder / "fleet.cu").write_text(header)
    run(box, NVCC, *STRICT, "-c", "fleet.cu")


@pytest.mark.parametrize("edits", [[], [BY_REFERENCE]])
def test_bad_configs_are_recorded_and_the_rest_go_on(box, edits):
    write(
        box, "job.toml", JOB, ("[256, 64, 128, 512]", "[256, 32, 64, 96, 128, 160, 2048]"), *edits
    )
    for block, fault in {32: "trap", 96: "skip_tail", 128: "overrun", 160: "clobber"}.items():
        box.rule(block=block, fault=fault, factor=0.5)
    assert tune(box, "--exhaustive")["config"]["threads"] in (64, 256)
    details = {trial.config["threads"]: (trial.status, trial.detail) for trial in box.trials()}
    assert details[32][0] == "crashed"
    assert details[96] == (
        "wrong_output",
        "nothing written at c[4096]",
    )
    assert "guard overwritten" in details[128][1] and "input changed" in details[160][1]
    assert details[2048] == ("over_limit", "block.x is 2048, and must be from 1 to 1024")


@pytest.mark.parametrize("edits", [[], [BY_REFERENCE]])
def test_the_tolerance_decides_about_the_last_bit(box, edits):
    box.rule(block=128, fault="last_bit", factor=0.5)
    write(box, "job.toml", JOB, *edits)
    assert tune(box)["config"] == {"threads": 128}
    # A copy has no rounding error of its own.
    exact = edits or [('"c = a + b"', '"c = a"')]
    write(box, "job.toml", JOB, ("sizes", "tolerance = 0\nsizes"), *exact)
    assert tune(box)["config"] != {"threads": 128}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("trap", "crashed"), ("skip_tail", "nothing written")],
)
def test_a_bad_reference_stops_the_job(box, fault, cause):
    write(box, "job.toml", JOB, BY_REFERENCE)
    box.rule(block=64, fault=fault)
    message = box.error("tune", "job.toml")
    assert "the reference of" in message and cause in message


@pytest.mark.parametrize(
    ("name", "text", "edit", "stale"),
    [
        ("my.cu", SOURCE, ("i < n", "n > i"), True),
        ("step.cuh", HEADER, ("a + b", "b + a"), True),
        ("job.toml", JOB, ("sizes", 'flags = "--use_fast_math"\nsizes'), True),
        ("job.toml", JOB, ("cdiv(n, threads)", "cdiv(n, threads) + 1"), True),
        ("my.cu", SOURCE, ("__global__", "int main() {}  // Host code\r\n__global__"), False),
        ("job.toml", JOB, ("cdiv(n, threads)", "cdiv( n,threads )"), False),
    ],
)
def test_edits_that_matter_make_results_stale(box, name, text, edit, stale):
    tune(box)
    write(box, name, text, edit)
    assert box.query(4099, "job.toml")["stale"] == stale
    assert box.json("db", "list")["workloads"][0]["stale"] is None


def test_a_winner_that_the_job_no_longer_allows_is_not_used(box):
    box.rule(block=128, factor=0.5)
    tune(box)
    write(box, "job.toml", JOB, ("128, ", ""))
    assert box.query(4099, "job.toml")["stale"]
    assert "tune it again" in box.error("export", "job.toml", status=3)
    result = tune(box)
    assert result["config"] != {"threads": 128} and not result["stale"]


def test_results_that_are_all_small_are_still_checked(box):
    write(box, "job.toml", JOB, ("c = a + b", "c = a * b / 1e9"))
    box.rule(block=128, fault="zeros", factor=0.5)
    tune(box)
    assert box.statuses("threads")[128] == "wrong_output"


def test_constant_data_that_host_code_would_set_is_warned_of(box):
    for text, warns in (("__constant__ float k[2];\n", True), ("__constant__ int k = 1;\n", False)):
        write(box, "my.cu", text + SOURCE)
        box.run("tune", "job.toml", "--dry-run")
        assert ("is zeros" in box.stderr) == warns


def test_a_template_argument_gives_the_dtype(box):
    write(box, "my.cu", SOURCE, ("__global__", "template <class T> __global__"), ("float*", "T*"))
    write(box, "job.toml", JOB, ('"add"', '"add<double>"'))
    assert box.json("tune", "job.toml", "--dry-run")["problems"][0]["dtype"] == "f64"


def test_a_compile_error_names_the_users_file_and_line(box):
    write(box, "step.cuh", "\n" + HEADER, ("a + b", "a + oops"))
    box.run("tune", "job.toml", status=1)
    assert "step.cuh(2)" in box.stderr and "oops" in box.stderr


def test_a_space_of_a_hundred_million_points_is_searched(box):
    names = [f"p{k}" for k in range(8)]
    space = "".join(f"{name} = {list(range(1, 11))}\n" for name in names)
    total = " + ".join(names)
    edits = [('block = "threads"', f'block = "{total}"'), ("cdiv(n, threads)", f"cdiv(n, {total})")]
    write(box, "job.toml", JOB, ("threads = [256, 64, 128, 512]", space), *edits)
    assert 10 < tune(box)["candidates"] < 1000


@pytest.mark.parametrize(
    ("name", "sizes", "shape"),
    [("saxpy", 1000, (4, 1, 256, 1, 0)), ("transpose", "70x70", (3, 3, 32, 8, 0))],
)
def test_the_examples_tune(box, name, sizes, shape):
    result = tune(box, "--sizes", sizes, "--exhaustive", job=EXAMPLES / f"{name}.toml")
    assert not any(result["failures"].values())
    assert shape in shapes(box)


def test_shared_memory_past_48_kib_is_asked_for(box):
    result = tune(box, "--sizes", 1000, "--exhaustive", job=EXAMPLES / "stencil.toml")
    assert not any(result["failures"].values())
    assert (1, 1, 1024, 1, (16384 + 6) * 4) in shapes(box)


def test_an_export_refuses_sizes_that_a_constraint_rules_out(box):
    write(
        box, "job.toml", JOB, ("sizes", 'constraints = ["n % threads == 0", "threads > 1"]\nsizes')
    )
    header = box.run("export", "job.toml", "--config", "threads=64")
    assert "if (holds(((n % 64LL) == 0LL))) {" in header
    tune(box, "--sizes", 4096)
    assert "constraints rule each out" in box.error("query", 4099, "job.toml", status=3)


def test_a_job_works_from_any_folder_and_as_windows_saves_it(box):
    folder = box.folder / "it's here"
    folder.mkdir()
    for name in ("my.cu", "step.cuh", "job.toml"):
        text = (box.folder / name).read_text().replace("\n", "\r\n")
        (folder / name).write_text(text, encoding="utf-8-sig", newline="")
    assert "'it'\\''s here/job.toml'" in box.error("query", 1, "it's here/job.toml", status=3)
    tune(box)
    shutil.move(box.folder / "my.cu", box.folder / "gone.cu")
    assert not box.query(4099, folder / "job.toml")["stale"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('"my.cu"', '"no.cu"'), "job.toml:1: "),
        (('"add"', '"ad"'), "job.toml:2: unknown kernel 'ad'"),
        (('"add"', '"add); oops("'), "is no kernel's name"),
        (("source", "sourse"), "job.toml:1: unknown key 'sourse'"),
        (('kernel = "add"', ""), "kernel is missing"),
        (("sizes", 'dtype = "f16"\nsizes'), "add takes a as f32, not as f16"),
        (("sizes", 'flags = "--fast"\nsizes'), "job.toml:3: "),
        (("sizes", 'op = "sum"\nsizes'), "takes no op"),
        (("sizes", "tolerance = 5\nsizes"), "tolerance is a number"),
        (('  { name = "b", in = "n" },\n', ""), "add takes 4 arguments, and the job has 3"),
        (('"b", in = "n"', '"b", out = "n"'), "takes the const b"),
        (('"b", in = "n"', '"b", value = 1'), "takes the pointer b"),
        (('"b", in = "n"', '"a", in = "n"'), "job.toml:6: two arguments are named a"),
        (('"b", in = "n"', '"b", in = "n", out = "n"'), "takes one of"),
        (('"b", in = "n"', '"b", in = "n * threads"'), "b names threads, but only scratch"),
        (('"b", in = "n"', '"b", in = "n + 1"'), "its length must be n"),
        (('value = "n"', 'value = "n", type = "i32"'), "add takes it as unsigned long"),
        (('value = "n"', "value = 0.5"), "cannot be 0.5"),
        (("cdiv(n, threads)", "ceil(n / threads)"), "job.toml:11: bad quantity: unknown function"),
        (('block = "threads"', "block = [1, 2, 3, 4]"), "1 to 3 quantities"),
        (('check = "c = a + b"', ""), "say what is right"),
        (("c = a + b", "c = a + d"), "unknown argument 'd'"),
        (("c = a + b", "c += a"), "make it inout"),
        (("[space]", "[space]\nsizes = 5"), "sizes belongs above"),
        (("[space]", "[space]\nshapes = 5"), "shapes belongs above"),
        (("[space]", "[space]\nUNROLL = [1, 2]"), "uses the parameter UNROLL"),
        (("[space]", "[space]\nn = [1, 2]"), "cannot name a parameter"),
        (("[256, ", '["x y", '), "single words"),
    ],
)
def test_a_mistake_in_the_job_is_named(box, edit, message):
    write(box, "job.toml", JOB, edit)
    assert message in box.error("tune", "job.toml", "--dry-run")


def test_a_variable_is_no_parameter(box):
    write(box, "job.toml", JOB, ("[space]", "[space]\ni = [1, 2]"))
    assert "declares i as a variable" in box.error("tune", "job.toml", "--dry-run")


def test_flags_that_do_not_apply_are_refused(box):
    assert "job file" in box.error("tune", "my.cu")
    assert "your own kernel" in box.error("tune", "--flags", "-G")
    assert "cuda or torch only" in box.error("export", "job.toml", "--format", "kernel")


def test_a_kernel_that_is_bound_by_arithmetic_gets_fewer_samples(box):
    tune(box)
    quick = len(box.launches("launch", "graph"))
    box.rule(entry="add", factor=2000)
    tune(box, "--force")
    assert len(box.launches("launch", "graph")) < quick / 2


def test_a_slow_kernel_gets_few_and_short_samples_and_a_small_space_few_rounds(box):
    threads = list(range(36, 516, 8))
    write(box, "job.toml", JOB, ("[256, 64, 128, 512]", str(threads)))
    box.rule(entry="add", factor=400)
    box.rule(entry="add", block=100, factor=0.9)
    (result,) = box.json("tune", "job.toml", "--cache", "warm")["results"]
    assert (result["config"], result["candidates"]) == ({"threads": 100}, len(threads))
    assert result["launches"] <= 5 * len(threads)
    assert len([launch for launch in box.launches() if "add" in launch.entry]) < 4000
    first = next(race for race in box.records("race") if race["kind"] == "search")
    assert len(first["trials"]) == len(threads)


def test_a_space_that_is_narrowed_and_restored_gets_its_winner_back(box):
    box.rule(entry="add", block=512, factor=0.5)
    assert tune(box)["config"] == {"threads": 512}
    write(box, "job.toml", JOB, (", 512]", "]"))
    assert tune(box)["config"] != {"threads": 512}
    write(box, "job.toml", JOB)
    assert tune(box)["config"] == {"threads": 512}
    assert tune(box)["status"] == "already_tuned"


def test_unknown_flops_are_left_out(box):
    write(box, "job.toml", JOB, BY_REFERENCE)
    tune(box)
    assert "FLOP" not in box.run("query", "4099", "job.toml")
