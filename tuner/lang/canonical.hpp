#pragma once

// Results are stored under the text of the canonical form, so neither may change.

#include "tuner/lang/formula.hpp"

namespace vectune {

/// The same computation in an order that does not depend on its names, with no unused node.
/// Read-only arrays come first. The names follow their arrays and scalars. Throws bad input if
/// it is over the limits of `Formula`.
NamedFormula canonical(const NamedFormula& named);

/// Statements that parse to the formula, with arrays a to h and scalars s1 to s8.
std::string canonical_text(const Formula& formula);

/// Of such statements. Throws bad input.
NamedFormula parse_canonical(std::string_view text);

/// "a" and "s1" for 0.
std::string canonical_array(int index);
std::string canonical_scalar(int index);

}  // namespace vectune
