#pragma once

#include "tuner/core/record.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// For the verdicts of an op that is not general, if most of the configs that ran in the target's
/// races were wrong, or all but the default.
std::optional<std::string> mostly_wrong_warning(const Op& op, const Target& target,
                                                const std::vector<Race>& races);

/// That warning among a verdict's, if it has it.
std::optional<std::string> mostly_wrong_warning(const Race& verdict);

}  // namespace vectune
