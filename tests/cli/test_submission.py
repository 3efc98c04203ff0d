"""Leaderboard submissions, with torch and the CUDA runtime stood in for."""

import ast
import re
import runpy
import sys
from unittest import mock

import pytest
from jobs import ROOT, edited_templates
from sandbox import GPU
from toolkit import LIBRARIES, LOAD_INLINE, NVCC, STRICT, run

GPUMODE = ["export", "--format", "gpumode"]
SUM = ["--op", "sum", "--dtype", "f32"]
ARCHS = {"A100": 80, "L4": 89, "H100": 90, "B200": 100}

# What load_inline puts before the source, and the way to the driver's stand-in.
PRELUDE = """
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
void* driver_symbol(void*, const char* name);
#define dlopen(...) nullptr
#define dlsym driver_symbol
"""
# Prints the launch that a submission asks for, on a GPU of 10 SMs that hold 3 blocks each.
RUNTIME = """
#include <cstdio>
#include <cstdlib>
#include <cstring>
static int queries = 0;
extern "C" {
int __wrap_cudaGetDevice(int* device) { return ++queries, *device = 0; }
int __wrap_cudaFuncGetAttributes(cudaFuncAttributes*, const void*) { return 0; }
int __wrap_cudaGetFuncBySymbol(const void** handle, const void* symbol) {
  return ++queries, *handle = symbol, 0;
}
int __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr what, int) {
  *value = what == cudaDevAttrMultiProcessorCount            ? 10
           : what == cudaDevAttrReservedSharedMemoryPerBlock ? 1024
                                                             : 228 * 1024;
  return 0;
}
int __wrap_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                  size_t, unsigned) {
  return ++queries, *blocks = 3, 0;
}
}
CUresult print_launch(CUfunction, unsigned grid, unsigned, unsigned, unsigned block, unsigned,
                      unsigned, unsigned shared, CUstream queue, void**, void**) {
  std::printf("%u %u %u %d\\n", grid, block, shared, queue != nullptr);
  return std::getenv("FAIL_LAUNCH") ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}
void* driver_symbol(void*, const char* name) {
  return std::strcmp(name, "cuLaunchKernel") ? nullptr : reinterpret_cast<void*>(print_launch);
}
"""
# The second call must ask the runtime nothing, and pass on the driver's error.
ADD_MAIN = """
int main(int, char** words) {
  const auto at = [](size_t gib) { return reinterpret_cast<char*>(gib << 30); };
  const size_t n = std::atoi(words[1]);
  const auto add = [&] { return vectune::add(at(1), at(2), at(3) + std::atoi(words[2]), n); };
  if (add() != nullptr) return 1;
  queries = 0;
  setenv("FAIL_LAUNCH", "1", 1);
  return (n != 0 && add() == nullptr) || queries != 0;
}
"""
SUM_MAIN = """
int main(int, char** words) {
  const auto at = [](size_t gib) { return reinterpret_cast<char*>(gib << 30); };
  return vectune::sum(at(1), at(2), std::atoi(words[1]), at(3)) != nullptr;
}
"""


@pytest.fixture(autouse=True)
def with_shipped(box):
    box.shipped = True


def load(box, *flags):
    """Imports a submission. Returns what it gave to load_inline."""
    box.run(*GPUMODE, *flags, "-o", "submission.py")
    extension = mock.Mock()
    with mock.patch.dict(sys.modules, {"torch.utils.cpp_extension": extension}):
        names = runpy.run_path(str(box.folder / "submission.py"))
    call = extension.load_inline.call_args
    assert names["custom_kernel"] is extension.load_inline.return_value.custom_kernel
    return dict(zip(["name", "cpp_sources", "cuda_sources"], call.args, strict=True)) | call.kwargs


def build(box, source, archs):
    (box.folder / "main.cu").write_text(PRELUDE + source)
    known = run(box, NVCC, "--list-gpu-code").split()
    flags = [f"-gencode=arch=compute_{a},code=sm_{a}" for a in archs if f"sm_{a}" in known]
    flags += [f"-Xlinker=--wrap={name}" for name in re.findall(r"__wrap_(\w+)", RUNTIME)]
    run(box, NVCC, *STRICT, *LOAD_INLINE, *flags, f"-L{LIBRARIES}", "main.cu", "-o", "main")


def code_in(source):
    """Without the comments, which say where the config came from."""
    return [line for line in source.splitlines() if not re.match(r"//|#( |$)", line)]


def finalists(box):
    answer = box.query("2^28", "--gpu", "h100", "--cache", "cold", "--top", 99)
    return [entry["config"] for entry in answer["top"]]


def given(box, config, *command):
    text = ",".join(f"{name}={value}" for name, value in config.items())
    return code_in(box.run(*command, "--config", text))


def falls_back(box, config, *command):
    given(box, config, *command)
    return "falls back" in box.stderr


def rename_gpu(box, name):
    box.shipped = False
    box.script["gpus"] = [{"name": name}]
    box.tune(block=[128])


def test_it_holds_the_winner_of_the_ranked_size(box):
    text = box.run(*GPUMODE, "--gpu", "h100")
    assert box.stderr == ""
    assert text.startswith("#!POPCORN leaderboard vectoradd_v2\n#!POPCORN gpu H100\n")
    assert "UNMEASURED" not in text and "another variant" in text
    assert code_in(text) == given(box, finalists(box)[0], *GPUMODE, "--target", "H100")


@pytest.mark.parametrize("op", [[], SUM])
def test_custom_kernel_is_the_optimised_modules_own_c_function(box, op):
    arguments = load(box, *op, "--gpu", "h100")
    assert arguments["extra_cflags"] == arguments["extra_cuda_cflags"] == ["-O2"]
    assert "METH_O" in arguments["cpp_sources"] and "functions" not in arguments


def test_each_config_is_a_module_of_its_own_name(box):
    first, second = (load(box, "--gpu", "h100", "--rank", rank)["name"] for rank in [1, 2])
    assert first != second


def test_the_shipped_add_is_short_enough_to_read(box):
    assert len(box.run(*GPUMODE, "--gpu", "h100").splitlines()) <= 200


@pytest.mark.parametrize("kernel", ["plain", "async", "bulk"])
def test_no_family_holds_the_forbidden_word(box, kernel):
    text = box.run(*GPUMODE, "--target", "b200", "--config", f"kernel={kernel}")
    assert "#!POPCORN gpu B200\n" in text and "stream" not in text.lower()


def test_it_builds_for_every_board_and_launches_as_the_config_says(box):
    config = "kernel=bulk,block=192,waves=2,resident=960,prefetch_kib=1024"
    source = load(box, "--target", "H100", "--config", config)["cuda_sources"]
    build(box, source + RUNTIME + ADD_MAIN, ARCHS.values())

    def launch(n, offset_bytes=0):
        words = [int(word) for word in run(box, "./main", str(n), str(offset_bytes)).split()]
        assert words[:4] == words[4:]
        return words[:4]

    # Five blocks are allowed, so each takes one byte more than a sixth of the SM.
    capped = 228 * 1024 // 6 - 1024 + 1
    assert launch(127 * 127) == [11, 192, capped, 0]
    assert launch(16384 * 16384) == [2 * 10 * 3, 192, capped, 0]
    assert launch(127 * 127, offset_bytes=2) != []
    assert launch(0) == []


def test_another_board_gets_the_best_finalist_that_it_can_run(box):
    text = box.run(*GPUMODE, "--gpu", "h100", "--target", "a100")
    warning = box.stderr
    assert "#!POPCORN gpu A100\n" in text and "# UNMEASURED on the A100" in text
    configs = finalists(box)
    rank = next(
        rank
        for rank, config in enumerate(configs, 1)
        if not falls_back(box, config, *GPUMODE, "--target", "A100")
    )
    assert configs[rank - 1]["kernel"] != "bulk"
    assert code_in(text) == given(box, configs[rank - 1], *GPUMODE, "--target", "A100")
    assert (f"finalist {rank}," in warning) == (rank > 1)


@pytest.mark.parametrize("target", ["H100", "A100"])
def test_the_sum_is_the_best_finalist_that_the_board_allows(box, target):
    job = ROOT / "configs" / "gpumode_sum.toml"
    text = box.run(*GPUMODE, job, "--gpu", "h100", "--target", target)
    assert text.startswith(f"#!POPCORN leaderboard vectorsum_v2\n#!POPCORN gpu {target}\n")
    assert ("UNMEASURED" in text) == (target != "H100") and "stream" not in text.lower()
    top = box.query(52_428_800, *SUM, "--gpu", "h100", "--top", 99)["top"]
    command = [*GPUMODE, *SUM, "--target", target]
    allowed = (
        config
        for config in (entry["config"] for entry in top)
        if config["overlap"] == "off" and not falls_back(box, config, *command)
    )
    assert code_in(text) == given(box, next(allowed), *command)


def test_a_sum_that_would_overlap_its_launches_makes_plain_ones_and_says_so(box):
    flags = [*SUM, "--target", "A100", "--config", "block=128,waves=2,overlap=on"]
    source = load(box, *flags)["cuda_sources"]
    assert "no overlapping launches" in box.stderr
    build(box, source + RUNTIME + SUM_MAIN, [ARCHS["A100"]])

    def launches(n):
        """The grid and the block of each."""
        lines = run(box, "./main", str(n)).splitlines()
        return [[int(word) for word in line.split()[:2]] for line in lines]

    assert launches(1023) == [[2, 128], [1, 512]]
    assert launches(52_428_800) == [[2 * 10 * 3, 128], [1, 512]]


def test_a_config_that_falls_back_on_the_target_is_warned_of(box):
    text = box.run(*GPUMODE, "--target", "L4", "--config", "kernel=bulk")
    for place in (box.stderr, text):
        assert "on the L4, this config falls back" in place and "needs sm_90" in place


def test_the_targets_own_result_comes_before_the_local_gpus(box):
    box.tune("--no-shipped", block=[128])
    assert box.run(*GPUMODE, "--target", "H100") == box.run(*GPUMODE, "--gpu", "h100")
    for flags in (["--target", "A100"], ["--target", "H100", "--gpu", GPU]):
        text = box.run(*GPUMODE, *flags)
        assert GPU in text and "UNMEASURED" in text


def test_a_mig_slice_is_not_the_boards_gpu(box):
    rename_gpu(box, "Acme A100 MIG 1g.5gb")
    assert "--target" in box.error(*GPUMODE)
    assert "UNMEASURED" in box.run(*GPUMODE, "--target", "A100")


@pytest.mark.parametrize("flags", [["--format", "gpumode", "--target", "H100"], ["-n", "2^28"]])
def test_rank_picks_a_runner_up(box, flags):
    configs = finalists(box)
    command = ["export", "--gpu", "h100", "--cache", "cold", *flags, "--rank"]
    assert code_in(box.run(*command, len(configs))) == given(box, configs[-1], "export", *flags)
    assert f"the {len(configs)} finalists" in box.error(*command, len(configs) + 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--format gpumode --gpu h200", "--target: A100, L4, H100, B200"),
        ("--format gpumode --gpu h100 --target H200", "unknown target 'H200'"),
        ("--format gpumode --gpu h100 --dtype f16,f32", "--dtype f16"),
        ("--format gpumode --gpu h100 --cache warm", "--cache cold"),
        ("--format gpumode --gpu h100 --op sum", "vectorsum_v2 is --op sum --dtype f32"),
        ("--format gpumode --gpu h100 --op mul", "no board times mul"),
        ("--format gpumode --gpu h100 --name mine", "--name"),
        ("--format gpumode --gpu h100 --tolerance 1%", "--tolerance"),
        ("--format gpumode --gpu h100 -n 1024", "ranked size"),
        ("--format gpumode --config block=128", "--target"),
        ("--gpu h100 --target A100", "--format gpumode"),
        ("--gpu h100 --rank 2", "give -n"),
        ("--gpu h100 -n 1e6 --rank 0", "from 1"),
        ("--config block=128 --rank 2", "--config"),
    ],
)
def test_what_no_board_takes_is_refused(box, flags, cause):
    assert cause in box.error("export", *flags.split(), "-o", "submission.py")
    assert not (box.folder / "submission.py").exists()


def test_a_gpu_name_stays_a_comment(box):
    rename_gpu(box, 'Acme {id} """\nraise SystemExit\r#!POPCORN gpu L4')
    text = box.run(*GPUMODE, "--target", "H100")
    assert 'Acme {id} """' in text
    assert [line for line in text.splitlines() if line.startswith("#!")][2:] == []
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(text)))


def test_a_gpu_name_with_the_forbidden_word_is_refused(box):
    rename_gpu(box, "Acme Streamer")
    assert "Acme Streamer" in box.error(*GPUMODE, "--target", "H100")


@pytest.mark.parametrize("text", ["// Upstream.", '// """'])
def test_a_template_that_would_spoil_the_file_is_refused(box, text):
    folder = edited_templates(box.folder / "edited", text)
    assert text in box.error(*GPUMODE, "--gpu", "h100", "--templates", folder)


def test_a_broken_pattern_is_named(box):
    (box.folder / "vectoradd_v2.py.in").write_text("{kernel}")
    assert "vectoradd_v2.py.in" in box.error(*GPUMODE, "--gpu", "h100", "--templates", box.folder)
