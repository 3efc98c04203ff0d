#pragma once

#include <functional>

#include "tuner/core/record.hpp"
#include "tuner/measure/track.hpp"

namespace vectune {

/// One problem on a track, and the way to record what happens there.
struct Course {
  Track& track;
  /// Commits a race, of which only the kind, scope, trials, standings and warnings are filled in.
  std::function<void(Race)> record;
  std::optional<Clock::time_point> deadline;
};

}  // namespace vectune
