#pragma once

#include "tuner/lang/formula.hpp"

namespace vectune {

/// Defines `name` as a struct whose `apply` computes the formula for one element, or one pair.
std::string expression_struct(const Formula& formula, bool fast_math, Dtype dtype,
                              std::string_view name);

}  // namespace vectune
