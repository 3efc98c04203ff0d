#pragma once

#include "tuner/lang/constraint.hpp"

namespace vectune {

/// The nodes of a condition, with its root last.
std::vector<Constraint::Node> parse_constraint(std::string_view text,
                                               const std::vector<Variable>& variables);
/// The same for a whole number.
std::vector<Constraint::Node> parse_quantity(std::string_view text,
                                             const std::vector<Variable>& variables);

}  // namespace vectune
