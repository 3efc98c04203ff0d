#pragma once

#include "src/job/tuning_run.hpp"

namespace vectune {

/// What won the problem on the other known GPU models, where this one can run it.
std::vector<Config> foreign_winners(const TuningRun& tuning, const Problem& problem);

/// Times those, and the finalists of a workload's other sizes, on each of `problems`, where that is
/// not stored yet. One that beats a size's winner gets a final against it.
void compare_sizes(TuningRun& tuning, const std::vector<Problem>& problems, const SpaceEdits& edits,
                   std::optional<Clock::time_point> end,
                   const std::function<void(double share_done)>& progress);

}  // namespace vectune
