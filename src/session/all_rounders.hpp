#pragma once

#include "src/session/tuning.hpp"

namespace vectune {

/// For each of these cold problems, which have winners, chooses one config for all of
/// `all_round_states`, unless that is done. Other GPU models' all-rounders are timed beside it.
void choose_all_rounders(TuningRun& tuning, const std::vector<Problem>& problems,
                         const TuningOptions& options, std::optional<Clock::time_point> end,
                         const std::function<void(double share_done)>& progress);

}  // namespace vectune
