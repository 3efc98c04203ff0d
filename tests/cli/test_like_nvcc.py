"""What is timed and exported is the code that nvcc builds from the user's file."""

import ast
import os
import re
import shlex
import shutil

import pytest
from jobs import CASES
from small_jobs import TWICE, by_nvcc, last_module, save, timed, tune, write_job
from toolkit import NVCC, STRICT, machine_code, run

SOURCE = 'extern "C" __global__ void k(float* y) {{ y[threadIdx.x] = {}; }}\n'


def embedded(header):
    """The machine code that a header holds, if any."""
    found = re.search(r"sm_90\[\] =(.*?\");\n", header, re.DOTALL)
    return found and machine_code(ast.literal_eval(f"({found[1]})").encode("latin-1"))


def exported(box, *flags, job="job.toml"):
    header = box.run("export", job, *flags)
    save(box, "export.cuh", header)
    return embedded(header) or by_nvcc(box, "export.cuh")


def wrap_nvcc(box, before):
    save(box, "bin/nvcc", f'#!/bin/sh\n{before}\nexec {NVCC} "$@"\n')
    (box.folder / "bin/nvcc").chmod(0o755)
    box.variables["PATH"] = f"{box.folder / 'bin'}:{os.environ['PATH']}"


@pytest.mark.parametrize("path", sorted(CASES.glob("like_nvcc/*.cu")), ids=lambda path: path.stem)
def test_a_tricky_file_is_timed_and_exported_as_nvcc_builds_it(box, path):
    kernel = re.search(r"__global__ void (\w+)", path.read_text())[1]
    write_job(box, path, kernel, *[TWICE] * (kernel == "twice"))
    tune(box)
    assert "NVRTC" not in box.stderr and box.records("run")[0]["compiler"].startswith("nvcc")
    right = by_nvcc(box, path)
    assert right == timed(box)
    assert right <= exported(box)


def test_machine_code_is_exported_where_source_would_differ(box):
    write_job(box, CASES / "like_nvcc/specialization.cu")
    header = box.run("export", "job.toml", "--config", "default")
    assert "holds the machine code that was timed" in box.stderr and embedded(header)
    box.use_own_compile_cache()
    assert box.run("export", "job.toml", "--config", "default") == header
    save(box, "export.cuh", header)
    run(box, NVCC, *STRICT, "-x", "cu", "-c", "export.cuh")


@pytest.mark.parametrize(
    "definition",
    [
        "#define P 256",
        "#ifdef P\n#undef P\n#endif\n#define P \\\n (2 * 128)",
        '#include "../include/p.h"',
        "constexpr int Q = 128, P = 2 * Q;",
        "static const unsigned P = 1 << 8;",
        "enum { P = 256, Q };",
    ],
)
def test_a_parameter_overrides_the_files_own_value(box, definition):
    save(box, "include/p.h", "#pragma once\n#define P 256\n")
    save(box, "src/my.cu", f"{definition}\n{SOURCE.format('P')}")
    save(box, "right.cu", SOURCE.format(7))
    write_job(box, "src/my.cu", more="[space]\nP = [7]")
    tune(box)
    assert timed(box) == by_nvcc(box, "right.cu")
    assert "machine code" not in box.run("export", "job.toml")


def test_the_toolkits_headers_do_not_see_a_parameter(box):
    save(box, "my.cu", "#include <cuda_fp16.h>\n" + SOURCE.format("value + a"))
    write_job(box, "my.cu", more="[space]\nvalue = [1]\na = [2]")
    tune(box)
    assert "NVRTC" not in box.stderr


@pytest.mark.parametrize("case", ["own_define", "local_name", "unroll"])
def test_the_cases_of_parameters(box, case):
    job = CASES / f"jobs/{case}.toml"
    result = tune(box, "--sizes", 4096, "--cache", "cold", job=job)
    assert result["candidates"] == 2 and not any(result["failures"].values())
    header = box.run("export", job)
    assert "machine code" not in header
    assert ("#pragma unroll\n" in header) == (case == "unroll")


def test_a_parameter_may_count_an_unroll_pragma(box):
    loop = (
        "__global__ void k(float* y) {{\n#pragma unroll {}\nfor (int i = 0; y[i]; ++i) y[i]++; }}"
    )
    save(box, "my.cu", loop.format("COUNT"))
    save(box, "right.cu", loop.format(3))
    write_job(box, "my.cu", more="[space]\nCOUNT = [3]")
    assert exported(box, "--config", "default") == by_nvcc(box, "right.cu")
    assert box.stderr == ""


def test_a_macro_for_a_toolkit_header_reaches_it_in_an_export(box):
    plus = "__device__ __half operator+(const __half& a, const __half& b) { return __hsub(a, b); }"
    save(
        box, "my.cu", f"#include <cuda_fp16.h>\n{plus}\n" + SOURCE.format("__half(*y) + __half(2)")
    )
    write_job(box, "my.cu", more='flags = "-D__CUDA_NO_HALF_OPERATORS__"')
    assert exported(box, "--config", "default") == by_nvcc(
        box, "my.cu", "-D__CUDA_NO_HALF_OPERATORS__"
    )
    assert box.stderr == ""


@pytest.mark.parametrize("flags", ["", "-DNDEBUG"])
def test_assertions_do_not_keep_source_out_of_an_export(box, flags):
    save(box, "my.cu", "#include <cassert>\n" + SOURCE.format("(assert(y), 1)"))
    write_job(box, "my.cu", more=f'flags = "{flags}"')
    assert not embedded(box.run("export", "job.toml", "--config", "default"))


def test_a_search_may_use_nvrtc_but_its_finals_do_not(box):
    save(box, "my.cu", SOURCE.format("P"))
    write_job(box, "my.cu", more=f"[space]\nP = {list(range(1, 25))}")
    box.use_own_compile_cache()
    tune(box, "--exhaustive")
    modules = box.modules()
    assert sum(b"vectune_name0" in module for module in modules) < 12 < len(modules) - 12
    assert b"vectune_name0" in last_module(box)


def test_instances_of_a_template_share_runs_of_nvcc_and_a_bad_one_fails_alone(box):
    save(
        box,
        "my.cu",
        "template <int P> __global__ void k(float* y) { static_assert(P != 5); *y = P; }",
    )
    write_job(box, "my.cu", "k<P>", more=f'compiler = "nvcc"\n[space]\nP = {list(range(1, 25))}')
    box.use_own_compile_cache()
    box.wrapper = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    result = tune(box, "--exhaustive")
    assert (result["candidates"], result["failures"]) == (24, {"compile_error": 1})
    modules = box.modules()
    assert sum(b"vectune_name6" in module for module in modules) == 2
    last = last_module(box)
    assert b"vectune_name0" in last and b"vectune_name1" not in last


def test_a_search_may_use_nvrtc_for_a_kernel_that_asserts(box):
    source = "#include <cassert>\n__global__ void k(float* y) { assert(*y != 3); *y = P; }"
    save(box, "my.cu", source)
    write_job(box, "my.cu", more=f"[space]\nP = {list(range(1, 25))}")
    box.use_own_compile_cache()
    tune(box, "--exhaustive")
    modules = box.modules()
    assert sum(b"vectune_name0" in module for module in modules) < 12


def test_with_no_nvcc_a_warning_says_what_could_differ(box):
    write_job(box, CASES / "like_nvcc/nvcc_macro.cu")
    wrap_nvcc(box, "exit 1")
    tune(box)
    assert "there is no nvcc" in box.stderr and "__NVCC__" in box.stderr
    box.run("export", "job.toml")
    assert "it is not checked" in box.stderr

    del box.variables["PATH"]
    assert "makes other code" in box.error("export", "job.toml", status=3)
    tune(box, "--force")
    assert timed(box) == exported(box)


def test_one_gpu_that_nvrtc_timed_is_enough_to_refuse_other_code(box):
    write_job(box, CASES / "like_nvcc/nvcc_macro.cu")
    tune(box)
    box.script["gpus"] = [{"name": "Acme Z2"}]
    wrap_nvcc(box, "exit 1")
    tune(box)
    del box.variables["PATH"]
    for first, second in [("z1", "z2"), ("z2", "z1")]:
        flags = "--gpu", first, "--gpu", second
        assert "makes other code" in box.error("export", "job.toml", *flags, status=3)


def test_a_job_may_insist_on_a_compiler(box):
    path = CASES / "like_nvcc/nvcc_macro.cu"
    write_job(box, path, more='compiler = "nvrtc"')
    tune(box)
    code = timed(box)
    assert code != by_nvcc(box, path) and code <= exported(box)
    write_job(box, path, more='compiler = "nvcc"')
    wrap_nvcc(box, "exit 1")
    assert "the job asks for nvcc, and there is no" in box.error("tune", "job.toml", status=1)


def test_a_file_that_only_nvrtc_compiles_still_tunes(box):
    save(box, "my.cu", "#include <torch/extension.h>\n" + SOURCE.format(1))
    write_job(box, "my.cu")
    tune(box)
    assert "nvcc fails with the job's flags: my.cu:1" in box.stderr
    assert not embedded(box.run("export", "job.toml"))


def test_nvcc_gives_way_if_it_is_too_new_for_the_driver(box):
    save(box, "my.cu", SOURCE.format(1))
    write_job(box, "my.cu")
    wrap_nvcc(box, '[ "$1" = --version ] && echo release 77.0 && exit')
    tune(box)
    assert "nvcc 77.0 is too new" in box.stderr
    assert box.records("run")[0]["compiler"].startswith("NVRTC")


def test_what_only_nvcc_reads_makes_results_stale(box):
    shutil.copy(CASES / "like_nvcc/specialization.cu", box.folder)
    save(box, "p.h", "#define P 1\n")
    save(box, "my.cu", '#define NAME "p.h"\n#include NAME\n' + SOURCE.format("P"))
    for source, edited in (("specialization.cu", "specialization.cu"), ("my.cu", "p.h")):
        write_job(box, source)
        tune(box)
        save(box, edited, re.sub(r"= 7|P 1", r"\g<0>0", (box.folder / edited).read_text()))
        assert box.query(32, "job.toml")["stale"]


@pytest.mark.parametrize(
    ("code", "use"),
    [
        ("struct V { float x; };\n__device__ float operator-(V v) { return v.x + 7; }", "-V{}"),
        ("struct V { __device__ float f(); };\nfloat V::f() { return 7; }", "V().f()"),
        ("template <int> __device__ float f();\ntemplate <> float f<0>() { return 7; }", "f<0>()"),
    ],
    ids=["operator", "method", "specialization"],
)
def test_any_device_function_makes_results_stale(box, code, use):
    source = f"{code}\n{SOURCE.format(use)}int on_host() {{ return 5; }}\n"
    save(box, "my.cu", source)
    write_job(box, "my.cu")
    tune(box)
    save(box, "my.cu", source.replace("5", "6"))
    assert not box.query(32, "job.toml")["stale"]
    save(box, "my.cu", source.replace("7", "8"))
    assert box.query(32, "job.toml")["stale"]


def test_no_path_or_flag_reaches_a_shell(box):
    odd = "a $(touch x) `touch x` 'b"
    save(box, f"{odd}/inc/p.h", "#define P sizeof TEXT\n")
    save(box, f"{odd}/{odd}.cu", "#include <p.h>\n" + SOURCE.format("P"))
    write_job(box, f"{odd}/{odd}.cu")
    tune(box, "--flags", shlex.join([f"-I{odd}/inc", '-DTEXT="$(id)"']))
    assert "NVRTC" not in box.stderr
    save(box, "right.cu", SOURCE.format(6))
    assert timed(box) == by_nvcc(box, "right.cu")


def test_configs_that_a_budget_left_uncompiled_are_not_covered(box):
    save(box, "my.cu", SOURCE.format("P"))
    write_job(box, "my.cu", more=f'compiler = "nvcc"\n[space]\nP = {list(range(1, 11))}')
    box.use_own_compile_cache()
    box.wrapper = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    wrap_nvcc(box, "grep -qs 'its arguments' vectune.cu && sleep 0.5")
    box.run("tune", "job.toml", "--dry-run")
    tune(box, "--exhaustive", "--budget", "3s")
    assert len(box.statuses("P")) < 10 and "before the space was covered" in box.stderr
    tune(box, "--exhaustive")
    assert len(box.statuses("P")) == 10


def test_a_budget_that_a_compile_overruns_is_explained(box):
    save(box, "my.cu", SOURCE.format("P"))
    write_job(box, "my.cu", more="[space]\nP = [1, 2]")
    wrap_nvcc(box, "grep -qs 'its arguments' vectune.cu && sleep 2")
    box.use_own_compile_cache()
    box.run("tune", "job.toml", "--dry-run")
    tune(box, "--budget", "1.5s")
    assert re.search(r"of a budget of 1.5 s, and its slowest compile \d", box.stderr)
