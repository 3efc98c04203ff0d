"""`init` drafts a job. Each draft here is also given to `tune --dry-run`."""

import shlex
import shutil

import pytest
import tomllib
from jobs import EXAMPLES
from small_jobs import save

TWICE = """__global__ void twice(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
"""


def draft(box, source, *flags, output="job.toml"):
    """The job, with its arguments by name."""
    assert box.run("init", source, *flags, "-o", output) == ""
    assert "warning" not in box.stderr
    box.run("tune", output, "--dry-run")
    job = tomllib.loads((box.folder / output).read_text())
    job["arguments"] = {each.pop("name"): each for each in job["arguments"]}
    return job


def test_saxpy_is_right_as_drafted(box):
    shutil.copy(EXAMPLES / "saxpy.cu", box.folder)
    job = draft(box, "saxpy.cu")
    assert job["arguments"] == {
        "n": {"value": "n"},
        "alpha": {"value": 0.5},
        "x": {"in": "n"},
        "y": {"inout": "n"},
    }
    assert (job["block"], job["grid"]) == ("threads", "(n - 1) / (threads * ITEMS) + 1")
    assert {name: values[0] for name, values in job["space"].items()} == {
        "ITEMS": 1,
        "threads": 256,
    }
    assert job["reference"] == {"config": "default"}


def test_guesses_are_counted_until_their_marks_are_gone(box):
    text = box.run("init", save(box, "my.cu", TWICE))
    count = text.count("# GUESS:")
    assert f"has {count} guesses" in box.stderr
    assert "vectune tune job.toml" in box.stderr
    answer = box.json("init", "my.cu")
    assert (answer["job"], answer["guesses"]) == (text, count)

    box.run("tune", save(box, "job.toml", text), "--dry-run", "--sizes", "1000,2000")
    assert box.stderr.count("GUESS") == 1
    assert f"{count} lines" in box.stderr
    checked = "\n".join(line for line in text.splitlines() if "GUESS" not in line)
    box.run("tune", save(box, "job.toml", checked), "--dry-run")
    assert box.stderr == ""


def test_several_kernels_are_listed_with_commands_that_work(box):
    name = save(box, "it's $(mine).cu", (EXAMPLES / "transpose.cu").read_text())
    lines = box.run("init", name).splitlines()
    assert lines[::2] == [
        "naive<T>(const T* a, T* b, int side)",
        "transpose<T, Tile>(const T* a, T* b, int side)",
    ]
    answer = box.json("init", name)
    assert answer["job"] is None
    assert [each["command"] for each in answer["kernels"]] == [line.strip() for line in lines[1::2]]
    box.run("init", name, "-o", "job.toml", status=2)
    assert not (box.folder / "job.toml").exists()

    box.run(*shlex.split(lines[3])[1:])
    text = (box.folder / "transpose.toml").read_text()
    job = tomllib.loads(text)
    assert (job["source"], job["kernel"]) == (name, "transpose<dtype, Tile>")
    assert job["arguments"][0] == {"name": "a", "in": "side * side"}
    assert job["grid"] == ["cdiv(side, Tile)"] * 2
    assert 'kernel = "naive<...>"' in text

    job = draft(box, name, "--kernel", "transpose<double, 16>")
    assert (job["kernel"], job["space"]["Tile"][0]) == ("transpose<double, Tile>", 16)


def test_a_matrix_product_gets_axes_lengths_and_only_its_tile_varied(box):
    source = """#define TILE 16
#define HEADS 12
#define WARP_SIZE 32
#define UNUSED_TILE 8
typedef float real;
__global__ void product(real* A, real* B, real* C, int M, int N, int K, int ldb, float eps) {
  int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x;
  if (row >= M || col >= N) return;
  real sum = eps * HEADS * WARP_SIZE;
  for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * ldb + col];
  C[row * N + col] = sum;
}
"""
    job = draft(box, save(box, "my.cu", source))
    assert job["axes"] == ["M", "N", "K"]
    arguments = job["arguments"]
    assert [arguments[name] for name in ("A", "B", "C", "ldb", "eps")] == [
        {"in": "M * K"},
        {"in": "K * N"},
        {"out": "M * N"},
        {"value": "N"},
        {"value": 1e-5},
    ]
    assert (job["block"], job["grid"]) == (["TILE"] * 2, ["cdiv(N, TILE)", "cdiv(M, TILE)"])
    assert job["space"] == {"TILE": [16, 4, 8, 32, 64]}


def test_data_suits_its_use(box):
    source = """#include <cooperative_groups.h>
constexpr int BINS = 7;
__constant__ float weights[8];
__global__ void mixed(const long* index, const float* x, const float* p, int* counts, float* sum,
                      size_t n) {
  extern __shared__ float staged[];
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(sum, x[index[i]] * logf(p[i]) * weights[i % 8] * SCALE);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x < BINS) atomicAdd(&counts[threadIdx.x], 1);
}
"""
    job = draft(box, save(box, "my.cu", source))
    assert job["arguments"] == {
        "index": {"in": "n", "fill": {"range": [0, "n"]}},
        "x": {"in": "n"},
        "p": {"in": "n", "fill": {"range": [0.01, 1]}},
        "counts": {"inout": "7", "fill": "zeros"},
        "sum": {"inout": "1", "fill": "zeros"},
        "n": {"value": "n"},
    }
    assert job["constants"] == [{"name": "weights"}]
    assert (job["cooperative"], job["grid"], job["shared"]) == (True, "sms * per_sm", "8 * threads")
    assert job["space"]["SCALE"] == [1]


def test_rows_that_only_the_grid_counts_become_an_axis(box):
    source = """__global__ void scale(const float4* x, float4* y, int width) {
  const float4* row = x + static_cast<size_t>(blockIdx.x) * width;
  for (int c = threadIdx.x; c < width; c += blockDim.x) y[blockIdx.x * width + c] = row[c];
}
"""
    job = draft(box, save(box, "my.cu", source))
    assert (job["axes"], job["grid"]) == (["rows", "width"], "rows")
    assert job["arguments"]["x"] == {"in": "4 * rows * width"}


def test_a_kernel_with_no_bounds_check_gets_a_size_that_its_blocks_divide(box):
    job = draft(
        box,
        save(box, "my.cu", "__global__ void f(float* y) { y[blockIdx.x * 96 + threadIdx.x] = 1; }"),
    )
    assert (job["block"], job["constraints"]) == ("96", ["n % 96 == 0"])
    assert int(job["sizes"][0]) % 96 == 0


def test_paths_start_from_the_job(box):
    save(box, "my include/twice.cuh", TWICE)
    name = save(box, 'src/a"b\\c é.cu', "#include <twice.cuh>\n")
    (box.folder / "jobs").mkdir()
    job = draft(box, name, "--flags", "-O3 -I 'my include'", output="jobs/job.toml")
    assert job["source"] == f"../{name}"
    assert shlex.split(job["flags"]) == ["-O3", "-I", "../my include"]


def test_nothing_is_overwritten_unasked(box):
    save(box, "twice.cuh", TWICE)
    save(box, "my.cu", '#include "twice.cuh"\n')
    save(box, "job.toml", "mine")
    assert "--force" in box.error("init", "my.cu", "-o", "job.toml")
    assert (box.folder / "job.toml").read_text() == "mine"
    assert "reads" in box.error("init", "my.cu", "-o", "twice.cuh", "--force")
    assert (box.folder / "twice.cuh").read_text() == TWICE
    assert draft(box, "my.cu", "--force")["kernel"] == "twice"


def test_a_file_that_does_not_compile_is_drafted_with_a_warning(box):
    assert 'kernel = "twice"' in box.run("init", save(box, "my.cu", TWICE.replace("2 *", "2 * /")))
    assert "does not compile" in box.stderr
    assert "my.cu(3)" in box.stderr


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("int main() {}", [], "no __global__ function"),
        (TWICE, ["--kernel", "twise"], "twice"),
        (TWICE, ["--kernel", "twice<4>"], "takes 0 template arguments"),
        ("struct P { float* y; };\n__global__ void f(P p) { *p.y = 1; }", [], "takes p as a P"),
        ("__global__ void f(float** y) { **y = 1; }", [], "an array of pointers"),
        ("__global__ void f(const float* x) {}", [], "nothing to check"),
    ],
)
def test_what_no_job_can_describe_is_refused(box, source, flags, message):
    assert message in box.error("init", save(box, "my.cu", source), *flags)


def test_tune_points_to_init(box):
    assert "vectune init" in box.error("tune", save(box, "my.cu", TWICE))


def test_a_bound_may_be_a_product_of_axes(box):
    source = """__global__ void f(float* out, const float* x, float* w, int B, int T, int C) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, rows = B * T;
  if (row >= rows) return;
  float* mine = out + row * C;
  for (int i = 0; i < C; ++i) mine[i] = x[row * C + i] * w[i];
}
"""
    job = draft(box, save(box, "my.cu", source))
    assert (job["arguments"]["out"], job["arguments"]["w"]) == ({"out": "B * T * C"}, {"in": "C"})
    assert job["grid"] == "cdiv(B * T, threads)"


def test_a_constant_that_is_a_template_takes_the_dtype(box):
    source = """template <class T> __constant__ T mask[4];
template <class T> __global__ void scale(const T* x, T* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * mask<T>[i % 4];
}
"""
    assert draft(box, save(box, "my.cu", source))["constants"] == [{"name": "mask<dtype>"}]


def test_a_cast_hides_no_factor_of_an_index(box):
    source = """#define BLOCK 256
#define ITEMS 4
__global__ void scale(const float* x, float* y, long long n) {
  long long i = (blockIdx.x * (long long)BLOCK + threadIdx.x) * ITEMS;
  for (int k = 0; k < ITEMS; k++) if (i + k < n) y[i + k] = 2 * x[i + k];
}
"""
    job = draft(box, save(box, "my.cu", source))
    assert (job["block"], job["grid"]) == ("BLOCK", "cdiv(n, BLOCK * ITEMS)")
