#pragma once

#include <span>
#include <string>

#include "src/job/benchmark.hpp"
#include "src/job/kernels.hpp"

namespace vectune {

/// A section for each benchmark, then the dtypes of each size side by side.
std::string bench_text(const Kernels& kernels, std::span<const Benchmark> benchmarks);

/// The same as one document, whose keys are listed in docs/bench.md.
std::string bench_json(std::span<const Benchmark> benchmarks);

}  // namespace vectune
