#pragma once

#include "tuner/worker/order.hpp"

namespace vectune {

/// Stored with every run. Give it a new number whenever samples stop comparing with older ones.
inline constexpr const char* timing_method = "events-1";

/// Short calls are repeated more often, to spread the cost of starting the graph.
Sampling sampling_of(const Op& op, const Problem& problem, const Device& device);
/// The calls that work on the same arrays between two fillings, and the most at any size.
int calls_in_a_row(const Sampling& sampling);
int most_calls_in_a_row(Cache cache);

/// What is read and written in the time of one call, by its producer and its consumer too.
std::uint64_t timed_bytes(const Op& op, const Problem& problem);

/// About how long the GPU needs for a sample, prelude included. For planning only.
double expected_sample_us(const Op& op, const Problem& problem, const Device& device);

/// With fewer calls, if each takes far longer than its bytes explain.
Sampling shortened(Sampling sampling, double call_us);

/// Whether a call takes so long that what it finds in L2 can hardly matter.
bool is_bound_by_arithmetic(const Op& op, const Problem& problem, const Device& device,
                            double call_us);

}  // namespace vectune
