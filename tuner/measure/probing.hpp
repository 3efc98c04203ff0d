#pragma once

// Tells the checking kernels what a problem computes, and on which data.

#include "tuner/op/op.hpp"

namespace vectune {

#include "templates/probe/probe_types.cuh"

Format format_of(Dtype dtype);
Program program_of(const Workload& workload);

/// The value that a scalar has while configs are checked and timed.
double timed_scalar(int index, Dtype dtype);

/// Random values of the widest range for which the results stay finite through a whole sample, or
/// failing that, most often do. Infinities and NaN take other paths through some functions.
Data timing_data(const Problem& problem);

/// Subnormals, infinities and NaN too, if the op's results are exact for them. Else `usual`.
Data hardest_data(const Workload& workload, Data usual);

}  // namespace vectune
