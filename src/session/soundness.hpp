#pragma once

// What `tune` does for ops that are not general, of which only what it has checked is known.

#include "src/session/tuning_run.hpp"

namespace vectune {

/// Checks each config that an export would hold at each tuned shape that its constraints allow,
/// also those of earlier runs, and warns of any that fail. No budget cuts it short.
void check_winners_everywhere(TuningRun& tuning);

}  // namespace vectune
