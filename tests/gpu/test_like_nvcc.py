"""Tricky files are tuned and exported, and a separate program gets nvcc's results of each."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import ROOT, VECTUNE, output_of, run

CASES = ROOT / "tests" / "cases"
# What each leaves in y[0].
RESULTS = {
    "instantiation": 2,
    "int64_overload": 7,
    "macro_include": 2,
    "nvcc_macro": 7,
    "platform": 1,
    "pow_int": 8,
    "specialization": 7,
    "switched_off": 1,
    "thrust_complex": 7,
}
OUTPUT = '{ name = "y", out = "n" }'
TWICE = f'{{ name = "x", in = "n" }}, {OUTPUT}, {{ name = "count", value = "n" }}'

# `::` keeps this out of a namespace, so it is exported as machine code.
COMPILED = """
#include <cooperative_groups.h>
__constant__ float scale[2];
__device__ float times(float x) { return x * scale[1]; }
__global__ void k(const float4* x, float* y, short add) {
  extern __shared__ float staged[];
  staged[20000 + threadIdx.x] = ::times(x[0].x) + add;
  cooperative_groups::this_grid().sync();
  y[threadIdx.x] = staged[20000 + threadIdx.x];
}
"""
COMPILED_JOB = f"""
source = "compiled.cu"
kernel = "k"
sizes = 1
arguments = [{{ name = "x", in = "4" }}, {OUTPUT}, {{ name = "add", value = "3" }}]
constants = [{{ name = "scale" }}]
block = 1
grid = 1
shared = 90000
cooperative = true
reference = {{ config = "default" }}
"""
MAIN = """
#include <cstdio>
int main() {
  float *x, *y, data[4] = {1, 5, 1, 1};
  cudaMalloc(&x, 32);
  cudaMalloc(&y, 16);
  cudaMemcpy(x, data, sizeof data, cudaMemcpyDefault);
  cudaMemset(y, 0, 16);
  const cudaError_t error = CALL;
  const cudaError_t later = cudaMemcpy(data, y, 4, cudaMemcpyDefault);
  std::printf("%d %d %g", error, later, data[0]);
}
"""


def job_of(name):
    source = CASES / "like_nvcc" / f"{name}.cu"
    kernel = re.search(r"__global__ void (\w+)", source.read_text())[1]
    return (
        f'source = "{source}"\nkernel = "{kernel}"\nsizes = 1\ncache = "cold"\n'
        f"arguments = [{TWICE if kernel == 'twice' else OUTPUT}]\n"
        'block = 1\ngrid = 1\nreference = { config = "default" }\n'
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory, arch, nvcc):
    folder = tmp_path_factory.mktemp("like_nvcc")
    (folder / "compiled.cu").write_text(COMPILED)

    def result(name):
        job = folder / f"{name}.toml"
        job.write_text(COMPILED_JOB if name == "compiled" else job_of(name))
        db = ["--db", folder / f"{name}.db", "--no-shipped"]
        output_of(run(VECTUNE, "tune", job, *db))
        header = output_of(run(VECTUNE, "export", job, "--name", "f", *db))
        call = {
            "instantiation": "vectune::f(x, y, 1)",
            "compiled": "vectune::f_set_scale(data) || !vectune::f(x + 1, y, 1) "
            "? cudaErrorUnknown : vectune::f(x, y, 1)",
        }.get(name, "vectune::f(y, 1)")
        (folder / f"{name}_main.cu").write_text(header + MAIN.replace("CALL", call))
        program = folder / name
        output_of(run("nvcc", f"-arch=sm_{arch}", folder / f"{name}_main.cu", "-o", program))
        return output_of(run(program)), "holds the machine code" in header

    with ThreadPoolExecutor(4) as pool:
        yield {name: pool.submit(result, name) for name in [*RESULTS, "compiled"]}


@pytest.mark.parametrize("name", RESULTS)
def test_a_program_gets_nvccs_result(results, name):
    assert results[name].result()[0] == f"0 0 {RESULTS[name]}"


def test_machine_code_gets_its_constants_shared_memory_and_cooperative_launch(results):
    assert results["compiled"].result() == ("0 0 8", True)


@pytest.mark.parametrize("name", ["own_define", "local_name", "unroll"])
def test_every_config_of_a_parameter_is_right(tmp_path, name):
    flags = ["--cache", "cold", "--db", tmp_path / "my.db", "--no-shipped", "--json"]
    tuning = json.loads(output_of(run(VECTUNE, "tune", CASES / f"jobs/{name}.toml", *flags)))
    (result,) = tuning["results"]
    assert result["candidates"] == 2 and not any(result["failures"].values())
