#pragma once

// The host's side of a check by tolerance.

#include <cstdio>

#include "tuner/op/numbers.hpp"

namespace vectune {

#include "templates/probe/judge.cuh"

/// What to tell the user of the doubts, and of data that the op probably lacks. Throws bad input if
/// the check is void.
std::vector<std::string> check_warnings(const Op& op, const Problem& problem, const Doubts& doubts);

}  // namespace vectune
