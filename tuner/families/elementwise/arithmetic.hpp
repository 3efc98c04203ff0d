#pragma once

#include "tuner/lang/formula.hpp"

namespace vectune {

/// Defines `name` as the templates' `Op` that computes the formula.
std::string expression_struct(const Formula& formula, bool fast_math, Dtype dtype,
                              std::string_view name);

}  // namespace vectune
