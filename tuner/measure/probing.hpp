#pragma once

// Tells the checking kernels what a problem computes, and on which data.

#include "tuner/op/op.hpp"

namespace vectune {

#include "templates/probe/probe_types.cuh"

Format format_of(Dtype dtype);
/// Of a built-in op.
Program program_of(const Workload& workload);

/// The value that a scalar has while configs are checked and timed.
double timed_scalar(int index, Dtype dtype);

/// Random values of the widest range for which the results stay finite through a whole sample, or
/// failing that, most often do. Infinities and NaN take other paths through some functions.
Data timing_data(const Problem& problem);

/// What a user's kernel is given: integers small enough to index with, or magnitudes from 1/2 to 2,
/// none of which a tolerance could hide.
Data own_data(Dtype dtype);

/// Subnormals, infinities and NaN too, if the op's results are exact for them. Else `usual`.
Data hardest_data(const Workload& workload, Data usual);

/// The check of a problem, less the arrays' addresses. A built-in op's inputs hold `data`.
Probe probe_of(const Problem& problem, Data data);

}  // namespace vectune
