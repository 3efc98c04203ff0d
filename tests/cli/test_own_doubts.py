"""Jobs whose parameters, types or files may not mean what they seem to."""

import pytest
from jobs import CASE_JOBS
from small_jobs import TWICE, by_nvcc, save, timed, tune, write_job


def warnings_of(box, source, space):
    save(box, "my.cu", source)
    write_job(box, "my.cu", more=f"[space]\n{space}")
    job = box.folder / "job.toml"
    job.write_text(job.read_text().replace("block = 32", 'block = "max(32, P)"'))
    box.run("tune", "job.toml", "--dry-run")
    return box.stderr


@pytest.mark.parametrize(
    ("before", "value", "doubt"),
    [
        ("#define P\n#ifdef P\n#endif", "1", "only tested for being defined"),
        ("#if defined(P) && P\n#endif", "1", None),
        ("struct A { static constexpr int P = 3; };\nconstexpr int P = 2;", "P", "differ: 2, 3"),
        ("struct A { static constexpr int P = 2; };\nconstexpr int P = 2;", "P", None),
        ("const int W = 4;\nconst int P = W * 32;", "P", "changes only the launch"),
        ("const int P{3};", "P", "changes only the launch"),
        ("__device__ int f() { const int P = blockDim.x; return P; }", "f()", None),
        ("__device__ int f(const int P) { return P; }", "f(1)", None),
    ],
)
def test_a_parameter_that_may_mislead_is_warned_of(box, before, value, doubt):
    source = f"{before}\n__global__ void k(float* y) {{ *y = {value}; }}"
    said = warnings_of(box, source, "P = [1, 0]")
    assert doubt in said if doubt else "warning" not in said


def test_a_parameter_may_be_a_type_after_any_qualifier(box):
    body = "typedef ACC A; __shared__ ACC t[1]; const ACC* p = t; const ACC v = *p; *y = A(v);"
    save(box, "my.cu", f"__global__ void k(float* y) {{ {body} }}")
    write_job(box, "my.cu", more='[space]\nACC = ["float", "double"]')
    assert (tune(box)["candidates"], box.stderr.count("warning")) == (2, 0)


@pytest.mark.parametrize("carrier", ["unsigned short", "short", "unsigned"])
def test_a_released_job_keeps_floats_that_travel_as_integers(box, carrier):
    kernel = f"__global__ void k(const {carrier}* x, __half* y) {{ *y = int(*x); }}"
    save(box, "my.cu", f"#include <cuda_fp16.h>\n{kernel}")
    arguments = '{ name = "x", in = "n" }, { name = "y", out = "n" }'
    write_job(box, "my.cu", arguments=arguments, more='dtype = "f16"')
    assert "const __half* x, __half* y" in box.run("export", "job.toml", "--config", "default")
    assert 'type = "f16" if so' in box.stderr


def test_a_special_target_is_part_of_the_results_and_of_the_export(box):
    save(box, "my.cu", "__global__ void k(float* y) { *y = 1; }")
    write_job(box, "my.cu", more='flags = "-arch=sm_90a"')
    tune(box)
    assert "build it with them: -arch=sm_90a" in box.run("export", "job.toml")
    write_job(box, "my.cu", more='flags = "-arch=sm_90"')
    assert box.json("query", "32", "job.toml")["results"][0]["stale"]


def test_a_function_that_only_its_prototype_marks_can_make_results_stale(box):
    source = "__device__ float f(float);\nfloat f(float v) { return v * 2; }\n"
    source += "__global__ void k(float* y) { *y = f(threadIdx.x); }"
    save(box, "my.cu", source)
    write_job(box, "my.cu")
    tune(box)
    save(box, "my.cu", source.replace("* 2", "* 3"))
    assert box.json("query", "32", "job.toml")["results"][0]["stale"]


def test_force_sees_a_changed_system_header(box):
    box.use_own_compile_cache()
    box.variables["CPATH"] = str(box.folder / "system")
    save(box, "my.cu", "#include <lib.h>\n__global__ void k(float* y) { *y = FACTOR; }")
    write_job(box, "my.cu")
    for factor in (2, 3):
        save(box, "system/lib.h", f"#define FACTOR {factor}")
        tune(box, "--force")
    assert timed(box) == by_nvcc(box, "my.cu", "-Isystem")


def test_headers_by_absolute_path_and_files_that_are_only_asked_for(box):
    save(box, "tile.h", "#define TILE 3")
    save(box, "fast.flag", "")
    source = f'#include "{box.folder}/tile.h"\n#if __has_include("fast.flag")\n'
    save(box, "my.cu", source + "__global__ void k(float* y) { *y = TILE; }\n#endif")
    write_job(box, "my.cu", more="[space]\nTILE = [8]")
    tune(box)
    assert "warning" not in box.stderr
    save(box, "tile.h", "#define TILE 8")
    assert timed(box) == by_nvcc(box, "my.cu")


def test_a_type_behind_a_typedef_is_held_against_the_job(box):
    message = box.error("tune", CASE_JOBS / "typedef.toml", "--dry-run")
    assert "takes x as bf16, not as f16" in message
    write_job(box, CASE_JOBS / "typedef.cu", "twice", TWICE)
    assert box.json("tune", "job.toml", "--dry-run")["problems"][0]["dtype"] == "bf16"


def test_arguments_take_the_compilers_types(box):
    save(
        box,
        "my.cu",
        "using Index = unsigned long; enum class Mode : short { a };\n"
        "__global__ void k(const Index* index, const bool* mask, float* y, Mode mode, char c) {}",
    )
    arguments = [f'{{ name = "{name}", in = "n", fill = "ones" }}' for name in ("index", "mask")]
    arguments += ['{ name = "y", out = "n" }', '{ name = "mode", value = 0 }']
    write_job(box, "my.cu", "k", ", ".join([*arguments, '{ name = "c", value = 1 }']))
    header = box.run("export", "job.toml", "--config", "default")
    assert "const unsigned long* index, const bool* mask, short mode, signed char c" in header


@pytest.mark.parametrize(
    ("parameters", "argument", "message"),
    [
        ("const long* x", 'in = "n", type = "i32"', "takes x as i64, not as i32"),
        ("const float* const* x", 'in = "n"', "array of pointers"),
        ("float2 x", "value = 1", "takes x as a float2"),
        ("decltype(new char) x", "value = 1", "the pointer"),
    ],
)
def test_a_job_that_disagrees_with_the_compiler_is_refused(box, parameters, argument, message):
    save(box, "my.cu", f"__global__ void k(float* y, {parameters}) {{}}")
    write_job(box, "my.cu", "k", f'{{ name = "y", out = "n" }}, {{ name = "x", {argument} }}')
    assert message in box.error("tune", "job.toml", "--dry-run")


def test_a_config_that_changes_a_type_is_never_launched(box):
    save(box, "my.cu", "__global__ void k(T* y) { y[threadIdx.x] = 1; }")
    write_job(box, "my.cu", more='[space]\nT = ["float", "double"]')
    tune(box)
    assert box.statuses("T") == {"float": "ok", "double": "compile_error"}
    assert "does not take the arguments (float*)" in box.stderr
    assert "is not exported" in box.error("export", "job.toml", "--config", "T=double")
