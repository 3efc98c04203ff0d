"""Jobs with several axes. The stand-in knows a launch only by its block and its product."""

import json

import pytest
from sandbox import GPU, Sandbox

SOURCE = """__global__ void scale(const float* x, float* y, int rows, int cols) {
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    y[blockIdx.x * cols + c] = 2 * x[blockIdx.x * cols + c];
}
"""
JOB = """source = "my.cu"
kernel = "scale"
compiler = "nvrtc"
cache = "cold"
axes = ["rows", "cols"]
shapes = ["16x256", "256x16", "256x256"]
arguments = [
  { name = "x", in = "rows * cols" },
  { name = "y", out = "rows * cols" },
  { name = "height", value = "rows" },
  { name = "width", value = "cols" },
]
block = "threads"
grid = "rows"
reference = { config = "default" }
constraints = ["threads <= 4 * cols"]

[space]
threads = [32, 64, 128]
"""
SHAPES = 'shapes = ["16x256", "256x16", "256x256"]'


def prepare(box, *edits):
    text = JOB
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (box.folder / "my.cu").write_text(SOURCE)
    (box.folder / "job.toml").write_text(text)
    box.script["rules"] = [
        {"block": 64, "factor": 0.9},
        {"block": 128, "n": 4096, "factor": 0.8},
    ]
    return box


def threads_by_shape(results):
    return {tuple(each["shape"]): each["config"]["threads"] for each in results}


WINNERS = {(256, 16): 64, (16, 256): 128, (256, 256): 64}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    box = prepare(Sandbox(tmp_path_factory.mktemp("shapes")))
    box.script["gpus"].append({"name": "Other Q2", "arch": 80})
    box.results = box.json("tune", "job.toml")["results"]
    box.run("tune", "job.toml", "--device", 1, "--shapes", "16x256")
    return box


def listed(box, *flags):
    return [each["shape"] for each in box.json("tune", "job.toml", "--dry-run", *flags)["problems"]]


def test_shapes_with_one_product_have_their_own_winners(tuned):
    assert threads_by_shape(tuned.results) == WINNERS
    assert [each["n"] for each in tuned.results] == [4096, 4096, 65536]
    text = tuned.run("tune", "job.toml")
    assert "rows x cols" in text and "16x256" in text and "256x16" in text
    assert "3 of 3 problems were already tuned" in tuned.stderr and not tuned.launches()


def test_an_untuned_shape_goes_by_the_last_axis_first(tuned):
    answer = tuned.query("20 X 65", "job.toml")
    assert (answer["shape"], answer["n"], answer["match"]) == ([20, 65], 1300, "nearest")
    assert (answer["measured"]["shape"], answer["grid"]) == ([16, 256], 20)
    assert "Tune with --shapes 20x65" in tuned.stderr
    assert tuned.query("16x64", "job.toml")["measured"]["shape"] == [256, 16]
    assert tuned.query("65x300", "job.toml")["measured"]["shape"] == [256, 256]
    assert tuned.query("64x64", "job.toml")["match"] == "nearest"
    assert "not measured at 20x300" in tuned.run("query", "20x300", "job.toml")
    assert "rows x cols" in tuned.error("query", 4096, "job.toml")


def test_an_export_has_the_same_bounds(tuned):
    header = tuned.run("export", "job.toml")
    assert "cols <= 64" in header and "rows <= 64" in header
    assert "rows <= 64" not in tuned.run("export", "job.toml", "--tolerance", "20%")
    one = tuned.run("export", "job.toml", "-n", "16x256")
    assert "threads=128" in one and "threads=64" not in one
    both = tuned.run("export", "job.toml", "--gpu", GPU, "--gpu", "Other")
    assert "model == 1 && cols <= 64" in both and "model == -1" in both


def test_compare_inspect_and_bench_take_shapes(tuned):
    compare = ("compare", GPU, "Other", "job.toml")
    assert "--shapes 256x16,256x256" in tuned.run(*compare)
    (only,) = tuned.json(*compare, "--shapes", "16x256")["results"]
    assert [side["winner"]["shape"] for side in only["sides"]] == [[16, 256]] * 2
    (kernel,) = tuned.json("inspect", "job.toml", "-n", "16x256")["kernels"]
    assert kernel["config"] == {"threads": 128}
    assert "at 16x256" in tuned.run("inspect", "job.toml")
    (race,) = tuned.json("bench", "job.toml", "-n", "256x16")["results"]
    assert (race["shape"], race["runners"][0]["config"]) == ([256, 16], {"threads": 64})


def test_dumps_and_the_report_keep_shapes_apart(tuned, box):
    rows = tuned.csv_rows("--winners")
    assert {row["shape"] for row in rows} == {"16x256", "256x16", "256x256"}
    t4 = json.loads(tuned.run("db", "dump", "--winners", "--format", "t4"))["results"]
    assert {"name": "shape", "value": "256x16", "unit": ""} in t4[0]["measurements"]
    assert tuned.json("db", "list")["workloads"][0]["shapes"] == [list(each) for each in WINNERS]
    (workload,) = tuned.json("report", "--no-shipped")["workloads"]
    assert threads_by_shape(workload["results"][0]["winners"]) == WINNERS

    prepare(box).run("db", "merge", tuned.db)
    assert box.query("256x16", "job.toml")["config"] == {"threads": 64}
    prepare(box, ('"cols"]', '"cols", "depth"]'), (SHAPES, ""))
    assert "no result" in box.error("query", "256x16x1", "job.toml", status=3)


def test_several_gpus_share_shapes_and_choose_all_rounders(box):
    prepare(box, ('cache = "cold"', ""))
    box.script["gpus"] *= 2
    found = box.json("tune", "job.toml", "--device", "all", "--shapes", "16x256,256x16")
    for results in (found["results"], found["all_rounders"]):
        assert threads_by_shape(results) == {(256, 16): 64, (16, 256): 128}


def test_flags_override_the_job_and_shards_divide_it(box):
    prepare(box, (SHAPES, 'shapes = [[16, 256], "256 × 16"]'))
    assert listed(box) == [[256, 16], [16, 256]]
    assert listed(box, "--shard", "1/2") == [[16, 256]]
    assert listed(box, "--shapes", "1..4x64") == [[1, 64], [2, 64], [4, 64]]


def test_one_axis_takes_sizes_or_shapes(box):
    prepare(box, (SHAPES, "shapes = 64"), ('["rows", "cols"]', '["cols"]'), ("rows", "8"))
    assert listed(box) == [[64]]
    assert listed(box, "--sizes", "16x8") == [[128]]
    assert "one axis n" in box.error("tune", "--dry-run", "--shapes", "16x8")


@pytest.mark.parametrize(
    ("line", "flags", "cause"),
    [
        ("sizes = 4096", [], "job.toml:6: this op has the axes rows x cols"),
        ("shapes = [16, 256]", [], "job.toml:6: the shape '16' has 1 side"),
        ("shapes = []", [], "shapes is empty"),
        (SHAPES + "\nsizes = 1", [], "not both"),
        ("", [], "no shape is given"),
        (SHAPES, ["--sizes", "16x256"], "not sizes"),
        (SHAPES, ["--sizes", "1", "--shapes", "1x1"], "only one of"),
        (SHAPES, ["--shapes", "64x4"], "no config for kernel scale in my.cu f32 cold at 64x4"),
    ],
)
def test_bad_shapes_are_refused(box, line, flags, cause):
    prepare(box, (SHAPES, line))
    assert cause in box.error("tune", "job.toml", "--dry-run", *flags)
