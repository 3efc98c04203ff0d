#pragma once

// What `bench` holds kernels against.

#include "tuner/op/op.hpp"

namespace vectune {

Plan empty_plan(const Templates& templates);

/// A pass that only reads the problem's inputs, or only writes its outputs, in several shapes. None
/// if those have no 16 bytes.
std::vector<Plan> pass_plans(const Op& op, const Problem& problem, bool writes);

}  // namespace vectune
