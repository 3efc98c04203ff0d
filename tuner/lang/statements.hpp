#pragma once

#include "tuner/lang/formula.hpp"

namespace vectune {

struct TextLimits {
  std::size_t length = 1000;
  int depth = 32;
};

/// Reads statements such as `t = a * b; c += t`. Arrays and scalars come in order of first use.
/// Throws bad input, with a caret under the fault.
NamedFormula parse_formula(std::string_view text, const std::vector<std::string>& scalars,
                           TextLimits limits = {});

}  // namespace vectune
