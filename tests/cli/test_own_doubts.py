"""Jobs whose parameters, types or files may not mean what they seem to."""

import pytest
from small_jobs import by_nvcc, save, timed, tune, write_job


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
