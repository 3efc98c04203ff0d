"""The examples with axes, several launches and index data are tuned, exported and run."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import EXAMPLES, on_job, output_of, run

SHAPES = {"rmsnorm": 3, "total": 2, "gather": 2}

# Each is called at a shape that was tuned, and at some that were not.
PROGRAM = """
#include "gather.cuh"
#include "rmsnorm.cuh"
#include "total.cuh"

#include <cmath>
#include <vector>

template <class T>
T* on_gpu(const std::vector<T>& host) {
  T* array = nullptr;
  cudaMalloc(&array, host.size() * sizeof(T));
  cudaMemcpy(array, host.data(), host.size() * sizeof(T), cudaMemcpyDefault);
  return array;
}

template <class T>
bool fetch(std::vector<T>& host, const T* array) {
  return cudaMemcpy(host.data(), array, host.size() * sizeof(T), cudaMemcpyDefault) == cudaSuccess;
}

std::vector<float> numbers(size_t n) {
  std::vector<float> all(n);
  for (size_t i = 0; i < n; ++i) all[i] = i * 37 % 1009 + 1;
  return all;
}

bool normalises(size_t rows, size_t cols) {
  const std::vector<float> x = numbers(rows * cols), w = numbers(cols);
  std::vector<float> y(x.size());
  float* out = on_gpu(y);
  if (vectune::rmsnorm(on_gpu(x), on_gpu(w), 5000, out, rows, cols) || !fetch(y, out)) return false;
  for (size_t row = 0; row < x.size(); row += cols) {
    double squares = 0;
    for (size_t i = 0; i < cols; ++i) squares += x[row + i] * x[row + i];
    const double rms = std::sqrt(squares / cols + 5000);
    for (size_t i = 0; i < cols; ++i) {
      if (!(std::abs(y[row + i] * rms / (x[row + i] * w[i]) - 1) < 1e-4)) return false;
    }
  }
  return true;
}

bool sums(size_t n) {
  const std::vector<float> x = numbers(n);
  std::vector<double> sum(1);
  double* out = on_gpu(sum);
  char* workspace = on_gpu(std::vector<char>(vectune::total_workspace_bytes(n), 0x7f));
  if (vectune::total(on_gpu(x), out, n, workspace) || !fetch(sum, out)) return false;
  for (const float value : x) sum[0] -= value;
  return sum[0] == 0;
}

bool gathers(size_t rows, size_t cols, size_t vocab) {
  const std::vector<float> table = numbers(vocab * cols);
  std::vector<int64_t> index(rows);
  for (size_t i = 0; i < rows; ++i) index[i] = i * 7919 % vocab;
  std::vector<float> y(rows * cols);
  float* out = on_gpu(y);
  if (vectune::gather(on_gpu(index), on_gpu(table), out, rows, cols, vocab)) return false;
  if (!fetch(y, out)) return false;
  for (size_t i = 0; i < y.size(); ++i) {
    if (y[i] != table[index[i / cols] * cols + i % cols]) return false;
  }
  return true;
}

int main() {
  if (!normalises(16384, 768) || !normalises(5, 768) || !normalises(16384, 767)) return 1;
  if (!sums(100003) || !sums(1) || !sums(20000001)) return 2;
  if (!gathers(100001, 64, 100000) || !gathers(3, 2052, 10)) return 3;
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("examples")


def command(verb, name, folder, *flags):
    return on_job(verb, EXAMPLES / f"{name}.toml", folder / f"{name}.db", "--cache", "cold", *flags)


@pytest.fixture(scope="module")
def tunings(folder):
    return {name: command("tune", name, folder, "--json") for name in SHAPES}


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_is_tuned_and_no_config_fails(tunings, name):
    results = json.loads(output_of(tunings[name]))["results"]
    assert len(results) == SHAPES[name]
    for result in results:
        assert result["candidates"] > 1
        assert not any(result["failures"].values())


@pytest.mark.usefixtures("tunings")
def test_the_exports_run_from_a_separate_program(folder, arch, nvcc):
    def export(name):
        return output_of(command("export", name, folder, "--name", name))

    with ThreadPoolExecutor() as pool:
        for name, text in zip(SHAPES, pool.map(export, SHAPES), strict=True):
            (folder / f"{name}.cuh").write_text(text)
    (folder / "main.cu").write_text(PROGRAM)
    output_of(run("nvcc", "-O2", f"-arch=sm_{arch}", folder / "main.cu", "-o", folder / "main"))
    output_of(run(folder / "main"))
