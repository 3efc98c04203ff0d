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
  Cache cache = Cache::cold;
  /// A round of the search, if that is more than one race on the track.
  std::function<std::vector<Trial>(const std::vector<Entrant>&)> round;

  /// For one of several courses that share the track.
  const Course& entered() const {
    track.use_state(cache);
    return *this;
  }
};

}  // namespace vectune
