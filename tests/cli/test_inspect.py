import os
import shutil
from pathlib import Path

import pytest
from toolkit import NVCC, run

SOURCE = Path(__file__).parent / "fixtures" / "slow_kernels.cu"
# Cut from what nvdisasm 13 prints of SOURCE for sm_90.
LISTING = SOURCE.with_suffix(".sass")
FAULTS = {
    "unaligned": ["narrow_access"],
    "scalar": ["narrow_access", "unpacked_half"],
    "literal": ["f64_arithmetic"],
    "modulo": ["runtime_division"],
    "indexed": ["local_memory"],
    "spilling": ["local_memory"],
    "fine::aligned": [],
    "fine::ragged": [],
    "fine::stencil": [],
    "fine::doubles": [],
}
SMALL = "__global__ void scale(float* c) { c[threadIdx.x] = c[threadIdx.x] / c[0]; }\n"


def inspect(box, *arguments):
    return {kernel["name"]: kernel for kernel in box.json("inspect", *arguments)["kernels"]}


def faults(kernels):
    return {name: [each["kind"] for each in kernel["findings"]] for name, kernel in kernels.items()}


def disassemble_with(box, script):
    """Comes before a real nvdisasm, so the tests do not depend on whether there is one."""
    tool = box.folder / "nvdisasm"
    tool.write_text(f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    box.variables["PATH"] = f"{box.folder}:{os.environ['PATH']}"


@pytest.fixture
def box(box):
    disassemble_with(box, "exit 1")
    (box.folder / "small.cu").write_text(SMALL)
    return box


def test_each_fault_of_a_source_is_named_and_no_other(box):
    kernels = inspect(box, SOURCE, "--arch", "sm_90")
    assert faults(kernels) == FAULTS
    assert "--kernel 'fine::copy<T>'" in box.stderr
    unaligned = kernels["unaligned"]
    assert unaligned["read_from"] == "ptx"
    assert unaligned["loads"] == [{"bytes": 2, "hint": "", "count": 8}]
    assert "alignas(16)" in unaligned["findings"][0]["fix"]
    assert kernels["spilling"]["spills"]["stored_bytes"] > 0
    assert (kernels["indexed"]["local_bytes"], kernels["spilling"]["registers"]) == (512, 32)
    stencil = kernels["fine::stencil"]
    assert (stencil["shared_bytes"], stencil["block"]) == (32768, 128)
    assert stencil["occupancy"] == {"share": 0.375, "blocks_per_sm": 6, "limit": "shared memory"}


def test_sass_is_read_where_there_is_a_disassembler(box):
    disassemble_with(box, f"cat '{LISTING}'")
    kernels = inspect(box, SOURCE, "--arch", "sm_90")
    assert faults(kernels) == FAULTS
    assert [kernel["read_from"] for kernel in kernels.values()].count("sass") == 5
    assert {"bytes": 16, "hint": "nc", "count": 1} in kernels["fine::ragged"]["loads"]
    assert {"bytes": 16, "hint": "cs", "count": 1} in kernels["fine::ragged"]["stores"]
    text = box.run("inspect", SOURCE, "--kernel", "scalar", "--sass")
    assert "from SASS" in text and "LDG.E.U16" in text and "LDG.E.128" not in text


def test_one_kernel_is_chosen_by_name(box):
    text = box.run("inspect", SOURCE, "--kernel", "copy<uint4>", "--flags=-arch=sm_86", "--ptx")
    assert text.startswith("fine::copy<uint4> for sm_86, from PTX")
    assert text.count(".entry") == 1 and "ld.global.v4" in text


def test_two_flag_sets_are_compared(box):
    def compare(other):
        return inspect(box, "small.cu", "--flags=-O3", "--against", other)["scale"]["against"]

    assert compare("-O3 -lineinfo")["same_code"]
    assert not compare("--use_fast_math")["same_code"]
    text = box.run("inspect", "small.cu", "--against", "-G")
    assert "differs" in text and "opcodes: " in text and "a debug build: -G" in text


@pytest.mark.parametrize(
    ("built", "flags", "fault"),
    [
        ("small.so", ["-G", "-shared", "-Xcompiler=-fPIC"], "debug_build"),
        ("small.ptx", ["-G", "-ptx"], "debug_build"),
        ("small.cubin", ["-G", "-cubin"], "debug_build"),
        ("small.fatbin", ["-lineinfo", "-fatbin"], "narrow_access"),
    ],
)
def test_a_debug_flag_is_found_in_what_was_built(box, built, flags, fault):
    run(box, NVCC, "-arch=sm_80", "-cudart=none", *flags, "small.cu", "-o", built)
    kernels = inspect(box, built, "--arch", "sm_80")
    assert faults(kernels) == {"scale": [fault]}
    assert kernels["scale"]["registers"] > 0
    assert "built for" in box.error("inspect", built, "--arch", "sm_75")


def test_a_config_is_shown_as_it_is_launched(box):
    config = "load=cs,store=cs,block=128,resident=512"
    (kernel,) = inspect(box, "--config", config, "--arch", "sm_80").values()
    assert {"bytes": 16, "hint": "cs", "count": 2} in kernel["loads"]
    assert {"bytes": 16, "hint": "cs", "count": 1} in kernel["stores"]
    assert (kernel["occupancy"]["blocks_per_sm"], kernel["findings"]) == (4, [])


def test_a_winner_is_compiled_for_its_gpu(box):
    what = ["--gpu", "h100", "-n", "2^24"]
    box.shipped = True
    (kernel,) = inspect(box, *what).values()
    assert kernel["config"] == box.query("2^24", "--gpu", "h100")["config"]
    assert (kernel["arch"], kernel["findings"]) == (90, [])
    assert faults(inspect(box, *what, "--flags=-G")) == {kernel["name"]: ["debug_build"]}


def test_an_untuned_job_shows_its_default_config(box):
    shutil.copy(SOURCE, box.folder)
    (box.folder / "job.toml").write_text("""
        source = "slow_kernels.cu"
        kernel = "fine::copy<dtype>"
        dtype = "f16"
        arguments = [{ name = "a", in = "n" }, { name = "c", out = "n" }]
        block = "threads"
        grid = 1
        shared = "threads * 4"
        check = "c = a"
        [space]
        threads = [64, 128]
    """)
    (kernel,) = inspect(box, "job.toml").values()
    assert (kernel["block"], kernel["dynamic_shared_bytes"]) == (64, 256)
    assert kernel["findings"][0]["kind"] == "narrow_access"


def test_mistakes_are_explained(box):
    assert "scale" in box.error("inspect", "small.cu", "--kernel", "scal")
    assert "sm_80" in box.error("inspect", "small.cu", "--arch", "hopper")
    assert "sm_99" in box.error("inspect", "small.cu", "--arch", "sm_99", status=1)
    assert "nvdisasm" in box.error("inspect", "small.cu", "--sass", status=1)
    assert "no CUDA kernel" in box.error("inspect", "nvdisasm")
    assert "compiled already" in box.error("inspect", "a.o", "--flags=-G")
    (box.folder / "bad.cu").write_text("\n__global__ void f() { oops; }\n")
    assert "bad.cu" in box.error("inspect", "bad.cu")
