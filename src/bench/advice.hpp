#pragma once

// The sentences under a benchmark's table. Each text is whole lines, or empty.

#include "src/bench/diagnosis.hpp"

namespace vectune {

/// The ceiling, the limit, what would help, and whether anything is left to win.
std::string limit_text(const Benchmark& benchmark, const Score& best, const Diagnosis& diagnosis);

/// Why a user's code is slow, and how to get the faster kernel.
std::string causes_text(const Benchmark& benchmark, const Scores& scores,
                        const Diagnosis& diagnosis);

/// Samples in two groups or drifting, and what else the GPU was doing.
std::string steadiness_text(const Benchmark& benchmark, const Scores& scores);

}  // namespace vectune
