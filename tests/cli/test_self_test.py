"""The self-test of a user's kernel, run on the host: it passes a right config and no other."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from jobs import CASE_JOBS
from own_data import npy
from toolkit import NVCC, run

HERE = Path(__file__).resolve().parent


def self_test(box, job, config):
    """Returns a function that runs it at some sizes, and gives the status and all that it said."""
    text = box.run("export", job, "--config", config, "--self-test")
    text = re.sub(r"\b(gate|overwrite_l2)<<<.*;|asm volatile.*;", ";", text)
    (box.folder / "tested.cpp").write_text(re.sub(r"<<<.*?>>>", "", text))
    runtime = ["-include", HERE / "fixtures" / "host_runtime.hpp"]
    run(box, NVCC, "-std=c++17", "-w", "-cudart", "none", *runtime, "tested.cpp")

    def at(*sizes):
        command = [box.folder / "a.out", *map(str, sizes)]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return at


@pytest.mark.parametrize(
    ("job", "config", "fault"),
    [
        ("mask", "BAD=1", "wrong result at y[0]: got 0,"),
        ("small_update", "SKIPPED=3", "It was not updated"),
        ("constant_filled", "TAPS=1", "wrong result at y[0]"),
        ("all_nan", "default", "cannot tell right from wrong"),
    ],
)
def test_a_wrong_config_or_a_void_check_fails(box, job, config, fault):
    status, said = self_test(box, CASE_JOBS / f"{job}.toml", config)(4099)
    assert status == 1 and fault in said


def test_a_config_with_no_tail_fails_only_at_a_ragged_size(box):
    at = self_test(box, CASE_JOBS / "one_size.toml", "FAST=1")
    assert at(4096)[0] == 0
    assert "nothing written at y[4096]" in at(4099)[1]


def test_axes_scratch_and_files(box):
    shutil.copy(CASE_JOBS / "shape.cu", box.folder)
    (box.folder / "x.npy").write_bytes(npy(range(6), "<i8"))
    (box.folder / "y.npy").write_bytes(npy([0, 3, 6, 3, 6, 9], "<f8"))
    (box.folder / "job.toml").write_text("""
        source = "shape.cu"
        axes = ["rows", "cols"]
        shapes = ["2x3"]
        arguments = [
          { name = "x", in = "rows * cols", file = "x.npy" },
          { name = "bias", in = "cols", fill = "iota" },
          { name = "between", scratch = "rows * cols" },
          { name = "y", out = "rows * cols", expect = "y.npy" },
          { name = "rows", value = "rows" },
          { name = "cols", value = "cols" },
        ]
        [[launch]]
        kernel = "add_bias"
        block = 32
        grid = "rows"
        arguments = ["x", "bias", "between", "rows", "cols"]
        [[launch]]
        kernel = "add_bias"
        block = 32
        grid = "rows"
        arguments = ["between", "bias", "y", "rows", "cols"]""")
    at = self_test(box, "job.toml", "default")
    status, said = at()
    assert status == 0 and "rows x cols = 2x3" in said and "warning" not in said
    status, said = at("3x2")
    assert status == 1 and "wrong result at y[2]: got 2, expected 6" in said
    status, said = at("2x4")
    assert status == 2 and "x cannot hold its file" in said
    assert at(6)[0] == 2


def test_a_check_has_infinity_and_a_scalar_as_the_kernel_gets_it(box):
    (box.folder / "my.cu").write_text("""
        #include <cuda_fp16.h>
        __global__ void scale(const float* x, float* y, __half count) {
          y[blockIdx.x] = x[blockIdx.x] * __half2float(count);
        }""")
    (box.folder / "job.toml").write_text("""
        source = "my.cu"
        kernel = "scale"
        dtype = "f32"
        arguments = [{name = "x", in = "n"}, {name = "y", out = "n"}, {name = "count", value = "n"}]
        block = 1
        grid = "n"
        check = "y = max(x * count, -inf)"
        """)
    status, said = self_test(box, "job.toml", "default")(4099)  # An f16 makes it 4100.
    assert status == 0, said


def test_a_reference_in_another_file_need_not_have_the_constants(box):
    shutil.copy(CASE_JOBS / "other_file_reference.cu", box.folder)
    (box.folder / "my.cu").write_text("""
        __constant__ float one[1];
        __global__ void twice(const float* x, float* y, int) {
          y[blockIdx.x] = 2 * one[0] * x[blockIdx.x];
        }""")
    (box.folder / "job.toml").write_text("""
        source = "my.cu"
        kernel = "twice"
        arguments = [{name = "x", in = "n"}, {name = "y", out = "n"}, {name = "count", value = "n"}]
        constants = [{name = "one", fill = "ones"}]
        block = 1
        grid = "n"
        reference = {source = "other_file_reference.cu", kernel = "naive"}""")
    status, said = self_test(box, "job.toml", "default")(4099)
    assert status == 0, said


@pytest.mark.parametrize("name", ["taps::two<dtype>", "taps::two<float>"])
def test_a_constant_may_be_a_template_in_a_namespace(box, name):
    (box.folder / "my.cu").write_text("""
        namespace taps { template <class T> __constant__ T two[2]; }
        template <class T> __global__ void twice(const T* x, T* y) {
          y[blockIdx.x] = (taps::two<T>[0] + taps::two<T>[1]) * x[blockIdx.x];
        }""")
    (box.folder / "job.toml").write_text(f"""
        source = "my.cu"
        kernel = "twice<dtype>"
        dtype = "f32"
        arguments = [{{name = "x", in = "n"}}, {{name = "y", out = "n"}}]
        constants = [{{name = "{name}", fill = "ones"}}]
        block = 1
        grid = "n"
        check = "y = 2 * x"
        """)
    status, said = self_test(box, "job.toml", "default")(100)
    assert status == 0, said
    assert "is zeros" not in box.stderr
