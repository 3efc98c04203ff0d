#pragma once

#include "src/session/tuning_run.hpp"

namespace vectune {

/// Whether another known GPU model has a winner for one of the problems that this one can run.
bool has_guest(const TuningRun& tuning, const std::vector<Problem>& problems);

/// Times those winners, and the finalists of a workload's other sizes, on each of `problems`, where
/// that is not stored yet. One that beats a size's winner gets a final against it.
void compare_sizes(TuningRun& tuning, const std::vector<Problem>& problems,
                   std::optional<Clock::time_point> end,
                   const std::function<void(double share_done)>& progress);

}  // namespace vectune
