#pragma once

// What arrays hold while configs are checked and timed.

#include "tuner/op/op.hpp"

namespace vectune {

/// For each of the op's arrays, as its `fill` says. A sample makes so many `calls` in a row.
std::vector<Data> timing_data(const Op& op, Dtype dtype, int calls);

/// Subnormals, infinities and NaN too, if the op's results are exact for them. Else `usual`.
Data hardest_data(const Op& op, Dtype dtype, Data usual);

}  // namespace vectune
