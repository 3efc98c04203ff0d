"""Exports of a user's kernel, and self-tests, build without a warning. nvcc is slow: few builds."""

import os
import subprocess

import pytest
from jobs import EXAMPLES
from toolkit import LIBRARIES, NVCC, STRICT, run

# It takes other types than the job's, overloads a function of the toolkit, and needs a macro.
VECTORS = """
__device__ float4 fmaxf(float4 v, float x) {
  return {fmaxf(v.x, x), fmaxf(v.y, x), fmaxf(v.z, x), fmaxf(v.w, x)};
}
extern "C" {
__global__ void relu(const float4* a, float4* b, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) b[i] = fmaxf(a[i], FLOOR);
}
__global__ void unused() {}
}
#ifndef __CUDACC_RTC__
__global__ void untuned(torch::Half* a) {}
#endif
"""
VECTORS_JOB = """
source = "vectors.cu"
kernel = "relu"
dtype = "f32"
flags = "-DFLOOR=0.0f --use_fast_math"
arguments = [{name = "min", in = "n"}, {name = "b", out = "n"}, {name = "count", value = "n / 4"}]
block = "threads"
grid = "max(1, cdiv(n / 4, threads))"
reference = {config = "default"}
[space]
threads = [256, 128]
"""

# These calls return before they would need a GPU.
MAIN = """
#define ITEMS "the includer's"
#include "saxpy.cuh"
#include "saxpy.cuh"
#include "stencil.cuh"
#include "transpose.cuh"
#include "vectors.cuh"
static_assert(sizeof ITEMS == 15);
#if defined(STAGED) || defined(FLOOR) || defined(__CUDACC_RTC__)
#error a macro has leaked
#endif
int other_file();
int main() {
  alignas(16) static float x[8];
  __half* no_halves = nullptr;
  if (vectune::saxpy(nullptr, 2.0f, nullptr, 0) != cudaSuccess) return 1;
  if (vectune::stencil(nullptr, nullptr, 0) != cudaSuccess) return 2;
  if (vectune::transpose(no_halves, no_halves, 4) != cudaErrorInvalidValue) return 3;
  if (vectune::saxpy(x, 2.0f, x, size_t{1} << 31) != cudaErrorInvalidValue) return 4;  // The count
  if (vectune::transpose(x, x, size_t{1} << 40) != cudaErrorInvalidValue) return 5;    // The grid
  if (vectune::vectors(x + 1, x, 4) != cudaErrorInvalidValue) return 6;
  return other_file();
}
"""
OTHER_FILE = """
#define VECTUNE_NO_SELF_TEST
#include "saxpy.cuh"
#include "other_saxpy.cuh"
int other_file() {
  return vectune::saxpy(nullptr, 2.0f, nullptr, 0) + vectune::other_saxpy(nullptr, 1, nullptr, 0);
}
"""


def export(box, name, *flags, config="default"):
    box.run("export", *flags, "--config", config, "--name", name, "-o", f"{name}.cuh")
    return (box.folder / f"{name}.cuh").read_text()


@pytest.fixture(scope="module")
def headers(module_box):
    (module_box.folder / "vectors.cu").write_text(VECTORS)
    (module_box.folder / "vectors.toml").write_text(VECTORS_JOB)
    saxpy = EXAMPLES / "saxpy.toml"
    export(module_box, "other_saxpy", saxpy, "--self-test", config="ITEMS=4")
    transpose = [EXAMPLES / "transpose.toml", "--dtype", "f16,f32"]
    return {
        "saxpy": export(module_box, "saxpy", saxpy),
        "stencil": export(module_box, "stencil", EXAMPLES / "stencil.toml"),
        "transpose": export(module_box, "transpose", *transpose, config="tile=16"),
        "vectors": export(module_box, "vectors", "vectors.toml"),
    }


@pytest.mark.usefixtures("headers")
def test_exports_link_into_one_program_and_refuse_bad_calls(module_box):
    (module_box.folder / "main.cu").write_text(MAIN)
    (module_box.folder / "other.cu").write_text(OTHER_FILE)
    run(module_box, NVCC, *STRICT, f"-L{LIBRARIES}", "main.cu", "other.cu")
    run(module_box, "./a.out")


def test_a_header_holds_no_path_and_no_host_code(headers):
    assert all(str(EXAMPLES) not in text and "#line" not in text for text in headers.values())
    assert "cudaMemcpyHostToDevice" not in headers["saxpy"]


def test_the_first_lines_name_flags_that_a_header_cannot_carry(headers):
    assert "use_fast_math" in headers["vectors"].split("#ifndef")[0]
    assert "cannot carry" not in headers["saxpy"]


def test_a_self_test_says_what_is_amiss(box):
    export(box, "stencil", EXAMPLES / "stencil.toml", "--self-test")
    run(box, NVCC, *STRICT, f"-L{LIBRARIES}", "-G", "-x", "cu", "stencil.cuh")

    def without_a_gpu(*sizes):
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        command = [box.folder / "a.out", *sizes]
        return subprocess.run(command, env=hidden, capture_output=True, text=True)

    done = without_a_gpu("1000", "1e6", "2^20")
    assert (done.returncode, done.stdout) == (4, "")
    assert "built with -G" in done.stderr
    assert "no usable GPU" in done.stderr
    assert {without_a_gpu(size).returncode for size in ("0", "many", "1.5", "2^")} == {2}


@pytest.mark.parametrize(
    "what",
    [[EXAMPLES / "saxpy.toml"], ["--op", "sum_rows", "--rows", "3", "--producers", "store"]],
    ids=["a check with a scalar", "rows and a workspace"],
)
def test_self_tests_build(box, what):
    export(box, "tested", *what, "--self-test")
    run(box, NVCC, *STRICT, "--use_fast_math", "-x", "cu", "-c", "tested.cuh")
