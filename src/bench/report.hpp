#pragma once

#include "src/bench/benchmark.hpp"

namespace vectune {

/// A section for each benchmark, then the dtypes of each size side by side.
std::string bench_text(std::span<const Benchmark> benchmarks);

/// The same as one document, whose keys are listed in docs/bench.md.
std::string bench_json(std::span<const Benchmark> benchmarks);

}  // namespace vectune
