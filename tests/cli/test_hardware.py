"""Cards and hosts unlike those that were measured: what their drivers say, and their toolkits."""

import json
import os
from pathlib import Path

import pytest
from sandbox import GPU, N
from toolkit import NVCC, run

EARLY, LATE = 8192, 7680  # One B200's bus, under two drivers.
SMALL = "__global__ void scale(float* c) { c[threadIdx.x] *= 2; }\n"
HOPPER_ONLY = '__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }\n'

# Knows one architecture, and fails every compile with its own name.
FAKE_NVRTC = """
#include <string.h>
static const char name[] = "error: compiled by " NAME;
int nvrtcVersion(int* major, int* minor) { *major = MAJOR, *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int* archs) { *archs = ARCH; return 0; }
int nvrtcCreateProgram() { return 0; }
int nvrtcAddNameExpression() { return 0; }
int nvrtcCompileProgram() { return 6; }
int nvrtcGetProgramLogSize(void* program, size_t* size) { *size = sizeof name; return 0; }
int nvrtcGetProgramLog(void* program, char* log) { strcpy(log, name); return 0; }
int nvrtcDestroyProgram() { return 0; }
"""

# Takes the place of the CUDA runtime, and prints which model each bus width is taken for.
FIND_MODEL = """
#include <atomic>
#include <cstdio>
#include <initializer_list>
using cudaError_t = int;
constexpr int cudaSuccess = 0;
struct cudaDeviceProp { char name[256]; int major, minor, multiProcessorCount, memoryBusWidth; };
int cudaGetDevice(int*);
int cudaGetDeviceProperties(cudaDeviceProp*, int);
#include "models.cuh"
int main() {
  for (const int tuned : {8192, 7680, 192}) {
    for (const int bits : {8192, 7680, 7168, 192, 128})
      std::printf("%d", Model{"Z", 100, 148, tuned}.is({"Z", 10, 0, 148, bits}));
    std::printf(" ");
  }
}
"""


def card(box, **facts):
    box.script["gpus"] = [{"name": GPU, **facts}]


@pytest.mark.parametrize(("tuned", "asked"), [(EARLY, LATE), (LATE, EARLY)])
def test_results_outlive_a_driver_that_changes_the_bus_width(box, tuned, asked):
    card(box, bus_bits=tuned)
    box.tune(block=[64])
    card(box, bus_bits=asked)
    assert box.query()["config"]["block"] == 64
    assert GPU in box.run("export")
    assert box.winner(block=[64])["status"] == "already_tuned"
    box.tune(block=[64, 128])
    assert [run["bus_bits"] for run in box.records("run")] == [tuned, asked]
    card(box, bus_bits=7168)
    box.error("query", N, status=3)


@pytest.mark.parametrize(("first", "second"), [(EARLY, LATE), (LATE, EARLY)])
def test_results_under_both_bus_widths_are_one_models(box, first, second):
    card(box, bus_bits=first)
    box.rule(block=64, factor=0.5)
    box.tune("--db", "first.db", sizes=f"{N},{2 * N}", block=[64])
    card(box, bus_bits=second)
    box.rule(block=128, factor=0.25)
    box.tune("--db", "second.db", block=[128])
    box.run("db", "merge", "second.db", "first.db")
    box.remove_driver()
    assert [box.query(n)["config"]["block"] for n in (N, 2 * N)] == [128, 64]
    for name in ("z1", f"z1 {EARLY}", f"z1 {LATE}"):
        assert GPU in box.run("export", "--gpu", name)
    assert len(box.json("db", "list")["workloads"]) == 1
    box.run("report", "--no-shipped", "-o", "page.html")

    dump = box.run("db", "dump")
    box.run("db", "import", "-", "--db", "copy.db", stdin=dump)
    assert box.run("db", "dump", "--db", "copy.db") == dump
    assert {json.loads(line).get("bus_bits") for line in dump.splitlines()} == {None, EARLY, LATE}


def test_cards_that_differ_only_in_a_narrow_bus_stay_apart(box):
    card(box, bus_bits=192)
    box.tune(block=[64])
    card(box, bus_bits=128)
    box.error("query", N, status=3)


def test_a_header_knows_a_card_under_either_bus_width(box):
    (box.folder / "main.cpp").write_text(FIND_MODEL)
    run(box, "c++", "-I", Path(__file__).parents[2] / "templates" / "launch", "main.cpp")
    assert run(box, "./a.out") == "11000 11000 00010 "


def targets(box, *arguments):
    return [kernel["target"] for kernel in box.json("inspect", *arguments)["kernels"]]


@pytest.mark.parametrize(
    "flag", ["--arch=sm_90a", "--flags=-arch=sm_80 -gencode arch=compute_90a,code=[sm_90a,sm_90]"]
)
def test_inspect_compiles_for_the_suffix(box, flag):
    (box.folder / "fence.cu").write_text(HOPPER_ONLY)
    assert "fence for sm_90a" in box.run("inspect", "fence.cu", flag)
    assert "does not compile" in box.error("inspect", "fence.cu", "--arch", "sm_90")


def test_inspect_tells_targets_that_differ_only_in_the_suffix(box):
    (box.folder / "small.cu").write_text(SMALL)
    text = box.run("inspect", "small.cu", "--flags=-arch=sm_90", "--against=-arch=sm_90a")
    assert "target: sm_90 -> sm_90a" in text


@pytest.mark.parametrize("kind", ["cubin", "ptx", "fatbin"])
def test_built_code_with_a_suffix_runs_on_no_later_gpu(box, kind):
    (box.folder / "small.cu").write_text(SMALL)
    run(box, NVCC, f"-{kind}", "-gencode=arch=compute_90a,code=sm_90a", "small.cu", "-o", "built")
    assert targets(box, "built") == ["sm_90a"]
    assert "_90a" in box.error("inspect", "built", "--arch", "sm_100")


def needs_target(box, name):
    if name not in run(box, NVCC, "--list-gpu-code").split():
        pytest.skip(f"the toolkit lacks {name}")
    (box.folder / "small.cu").write_text(SMALL)


def test_built_code_for_a_family_runs_in_that_family(box):
    needs_target(box, "sm_103")
    codes = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in ("100f", "100a")]
    run(box, NVCC, "-fatbin", *codes, "small.cu", "-o", "built")
    for asked, found in {"sm_100": "sm_100a", "sm_100f": "sm_100f", "sm_103": "sm_100f"}.items():
        assert targets(box, "built", "--arch", asked) == [found]
    run(box, NVCC, "-ptx", "-arch=compute_100f", "small.cu", "-o", "built")
    assert targets(box, "built", "--arch", "sm_103") == ["sm_103f"]
    assert "compute_100f" in box.error("inspect", "built", "--arch", "sm_120")
    assert targets(box, "small.cu", "--arch", "sm_120f") == ["sm_120f"]


def occupancy_on(box, arch, block):
    """Of an sm_80 cubin that is relabelled, so that the toolkit need not know the architecture."""
    cubin = bytearray((box.folder / "small.cubin").read_bytes())
    cubin[48 if cubin[8] < 8 else 49] = arch  # In e_flags, where the ABI's version has it.
    (box.folder / "other.cubin").write_bytes(cubin)
    return box.json("inspect", "other.cubin", "--block", block)["kernels"][0]["occupancy"]


def test_occupancy_is_right_or_not_known(box):
    (box.folder / "small.cu").write_text(SMALL)
    run(box, NVCC, "-cubin", "-arch=sm_80", "small.cu")
    limits = {87: (16, 6), 101: (24, 6), 103: (32, 8), 110: (24, 6), 121: (24, 6)}
    for arch, expected in limits.items():
        found = tuple(occupancy_on(box, arch, block)["blocks_per_sm"] for block in (32, 256))
        assert found == expected, arch
    assert occupancy_on(box, 130, 256) is None
    assert "not known" in box.run("inspect", "other.cubin")


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"graphics_mib": [4, 300]}, "graphics program"),
        ({"mig": True}, "MIG instance"),
        ({"mps_clients": 2}, "another process"),
        ({"power_limit_w": 350}, "350 of 700 W"),
        ({"clock_events": 0x4}, "raise its power limit"),
        ({"clock_events": 0x24}, "let it cool"),
    ],
)
def test_what_nvml_sees_is_warned_of(box, facts, words):
    card(box, **facts)
    (warning,) = box.winner(block=[256])["warnings"]
    assert words in warning
    assert box.stderr.count(words) == 1


def test_a_process_in_our_own_mig_instance_counts(box):
    card(box, mig=True)
    box.script["other_processes"] = 1
    assert "another process" in box.winner(block=[256])["warnings"][-1]


def test_an_idle_x_server_and_a_trimmed_power_limit_are_healthy(box):
    card(box, graphics_mib=[4], power_limit_w=650, clock_events=0x1, mps_clients=1)
    assert box.winner(block=[256])["warnings"] == []


def test_bench_warns_of_the_cards_setup(box):
    box.tune(block=[256])
    card(box, power_limit_w=350)
    box.run("bench", "--op", "add", "-n", N)
    assert box.stderr.count("350 of 700 W") == 1


def test_an_integrated_gpu_has_no_dram_peak(box):
    card(box, integrated=True)
    assert box.json("devices")["devices"][0]["dram_peak_gbps"] is None
    assert " - " in box.run("devices")
    box.tune(block=[256])
    assert box.json("bench", "--op", "add", "-n", N)["results"][0]["dram_peak_gbps"] is None


def test_a_size_that_would_spill_to_the_host_does_not_fit(box):
    card(box, spills=True)
    box.script["taken_bytes"] = (1 << 30) - (64 << 20)
    box.run("tune", box.job(block=[256]), "--sizes", "2^24", status=2)
    assert "does not fit the GPU" in box.stderr
    assert box.launches("launch", "graph") == []


def install_nvrtc(box, folder, version=(12, 9), arch=990):
    (box.folder / folder).mkdir(parents=True)
    (box.folder / "nvrtc.c").write_text(FAKE_NVRTC)
    (box.folder / "small.cu").write_text(SMALL)
    name = f"libnvrtc.so.{version[0]}"
    macros = {"NAME": f'"{folder}"', "MAJOR": version[0], "MINOR": version[1], "ARCH": arch}
    defines = [f"-D{macro}={value}" for macro, value in macros.items()]
    shared = ["-shared", "-fPIC", f"-Wl,-soname,{name}"]
    run(box, "cc", *shared, *defines, "nvrtc.c", "-o", f"{folder}/{name}")


@pytest.mark.parametrize(
    ("variable", "value", "folder", "major"),
    [
        ("VIRTUAL_ENV", "env", "env/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", 12),
        ("CONDA_PREFIX", "env", "env/lib/python3.11/site-packages/nvidia/cu13/lib", 13),
        ("PATH", "usr/bin", "usr/lib/python3.11/dist-packages/nvidia/cu13/lib", 13),
        ("PYTHONPATH", "target", "target/nvidia/cuda_nvrtc/lib", 12),
        ("HOME", "", ".local/lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib", 12),
        ("CONDA_PREFIX", "env", "env/targets/sbsa-linux/lib", 12),
        ("CUDA_HOME", "env", "env/targets/sbsa-linux/lib", 13),
    ],
)
def test_nvrtc_is_found_where_pip_and_conda_put_it(box, variable, value, folder, major):
    install_nvrtc(box, folder, (major, 9))
    box.variables[variable] = str(box.folder / value)
    assert f"compiled by {folder}" in box.error("inspect", "small.cu", "--arch", "sm_990")


def test_an_nvrtc_that_cannot_serve_is_passed_over(box):
    install_nvrtc(box, "old/lib", (12, 4), arch=80)
    install_nvrtc(box, "ancient", (12, 0))
    install_nvrtc(box, "new")
    libraries = [box.folder / "ancient", box.folder / "new", box.environment()["LD_LIBRARY_PATH"]]
    box.variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    box.variables["CUDA_HOME"] = str(box.folder / "old")
    assert "compiled by old" in box.error("inspect", "--config", "default", "--arch", "sm_80")
    assert "compiled by new" in box.error("inspect", "small.cu", "--arch", "sm_990")
    assert "NVRTC 12.4 cannot" in box.error("inspect", "small.cu", "--arch", "sm_980", status=1)
    assert box.winner(block=[256])["status"] == "tuned"
