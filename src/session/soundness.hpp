#pragma once

// What `tune` does for ops that are not general, of which only what it has checked is known.

#include "src/session/tuning_run.hpp"

namespace vectune {

/// Checks each config that an export would hold at each tuned shape that its constraints allow,
/// also those of earlier runs, and warns of any that fail. No budget cuts it short.
void check_winners_everywhere(TuningRun& tuning);

/// For the problem's verdicts, if most of the configs that ran were wrong, or all but the default.
std::optional<std::string> mostly_wrong_warning(const TuningRun& tuning, const Problem& problem);

/// That warning among a verdict's, if it has it.
std::optional<std::string> mostly_wrong_warning(const Race& verdict);

}  // namespace vectune
