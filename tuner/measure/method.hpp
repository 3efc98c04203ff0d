#pragma once

#include "tuner/worker/order.hpp"

namespace vectune {

/// Stored with every run. Give it a new number whenever samples stop comparing with older ones.
inline constexpr const char* timing_method = "events-1";

inline constexpr int most_calls = 64;

/// Short calls are repeated more often, to spread the cost of starting the graph.
Sampling sampling_of(const Op& op, const Problem& problem);
/// How many calls work on the arrays between two fillings: the sample's, and any in its prelude.
int calls_in_a_row(Sampling sampling);

/// About how long the GPU needs for a sample, prelude included. For planning only.
double expected_sample_us(const Op& op, const Problem& problem, const Device& device);

}  // namespace vectune
