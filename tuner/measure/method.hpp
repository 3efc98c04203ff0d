#pragma once

#include "tuner/core/gpu.hpp"
#include "tuner/core/problem.hpp"

namespace vectune {

/// Stored with every run. Give it a new number whenever samples stop comparing with older ones.
inline constexpr const char* timing_method = "events-1";

/// Where the arrays lie moves a time by more than the best configs differ. So the races that decide
/// are spread over this many allocations.
inline constexpr int allocations_per_heat = 6;

/// What a cold sample overwrites first.
std::uint64_t flush_bytes(const Device& device);

/// The launches in one warm sample: many short ones, to spread the cost of starting the graph.
int launches_per_sample(const Problem& problem);

/// About how long the GPU needs for a sample, flush included. For planning only.
double expected_sample_us(const Problem& problem, const Device& device);

}  // namespace vectune
