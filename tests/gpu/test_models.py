"""One header for several GPU models picks this GPU's configs, and the default on a stranger."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from programs import NVCC
from tools import ROOT, VECTUNE, output_of, run

SIZES = [2**k for k in range(10, 29)]
SHIPPED = sorted((ROOT / "db" / "shipped").glob("*.jsonl"))

# Prints the grid and block that each size launches, and last how often the device was asked.
PROGRAM = r"""
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
int queries = 0;
cudaError_t counted(cudaDeviceProp* properties, int device) {
  ++queries;
  return cudaGetDeviceProperties(properties, device);
}
#undef cudaGetDeviceProperties
#define cudaGetDeviceProperties counted
#include "add.cuh"
#define CHECK(call) if (cudaError_t error = (call)) return std::puts(cudaGetErrorName(error)), 1
int main(int argc, char** argv) {
  __half* a;
  cudaStream_t stream;
  CHECK(cudaMalloc(&a, 3 << 29));
  CHECK(cudaStreamCreate(&stream));
  for (int i = 1; i < argc; ++i) {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaKernelNodeParams launch;
    size_t nodes = 1;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(vectune::add_f16(a, a + (1 << 28), a + (2 << 28), std::atoll(argv[i]), stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphGetNodes(graph, &node, &nodes));
    CHECK(cudaGraphKernelNodeGetParams(node, &launch));
    std::printf("%u %u\n", launch.gridDim.x, launch.blockDim.x);
  }
  std::printf("%d\n", queries);
}
"""

pytestmark = pytest.mark.usefixtures("nvcc")


def vectune(folder, *arguments):
    return output_of(run(VECTUNE, *arguments, env=os.environ | {"VECTUNE_DB": str(folder / "db")}))


def build(source):
    program = source.with_suffix("")
    output_of(run(*NVCC, "-arch=native", "-x", "cu", source, "-o", program))
    return program


def launches(folder, *flags):
    vectune(folder, "export", *flags, "-o", folder / "add.cuh")
    (folder / "main.cu").write_text(PROGRAM)
    *lines, queries = output_of(run(build(folder / "main.cu"), *SIZES)).splitlines()
    assert queries == "1"
    return [tuple(map(int, line.split())) for line in lines]


@pytest.fixture
def local(tmp_path):
    name = json.loads(vectune(tmp_path, "devices", "--json"))["devices"][0]["gpu"]
    if not any(json.dumps(name) in dump.read_text() for dump in SHIPPED):
        pytest.skip("no results are shipped for this GPU")
    return name


@pytest.mark.parametrize("order", [("h100", "h200"), ("h200", "h100")], ids="-".join)
def test_each_size_launches_this_gpus_winner(tmp_path, local, order):
    expected = []
    for n in SIZES:
        (result,) = json.loads(vectune(tmp_path, "query", n, "--gpu", local, "--json"))["results"]
        expected.append((result["grid"], result["config"]["block"]))
    assert launches(tmp_path, "--gpu", order[0], "--gpu", order[1]) == expected


def test_an_unknown_gpu_launches_the_default(tmp_path):
    for dump in SHIPPED:
        renamed = tmp_path / dump.name
        renamed.write_text(dump.read_text().replace('"gpu":"NVIDIA ', '"gpu":"Acme '))
        vectune(tmp_path, "db", "import", renamed)
    found = launches(tmp_path, "--gpu", "acme h100", "--gpu", "acme h200")
    assert found == [(max(1, n // (8 * 256)), 256) for n in SIZES]


def test_every_kind_of_op_passes_its_self_test(tmp_path):
    def self_test(job):
        source = tmp_path / f"{job}.cu"
        flags = ["--gpu", "h100", "--gpu", "h200", "--self-test", "--sizes", "1e3,1e6,2^26"]
        vectune(tmp_path, "export", ROOT / "configs" / f"{job}.toml", *flags, "-o", source)
        return output_of(run(build(source)))

    with ThreadPoolExecutor() as pool:
        for output in pool.map(self_test, ["add", "swiglu", "sum_rows", "sum"]):
            assert output.count(" ok") >= 3, output
