#include "tuner/search/pace.hpp"

#include <algorithm>
#include <limits>

namespace vectune {
namespace {

/// How many times `unit` is contained in `work`.
double multiple(const Work& work, const Work& unit) {
  const double by_samples = work.samples / unit.samples;
  return unit.new_points > 0 ? std::min(work.new_points / unit.new_points, by_samples) : by_samples;
}

}  // namespace

void Pace::record(const Work& work, double seconds) {
  seconds = std::max(seconds, 1e-9);
  // A round that promised this one would be quicker was lucky (its kernels were cached, say), or
  // the machine has slowed since.
  for (Round& round : rounds_) {
    round.seconds = std::max(round.seconds, seconds * std::min(multiple(round.work, work), 1.0));
  }
  rounds_.push_back({work, seconds});
}

double Pace::fits(const Work& unit, double seconds) const {
  double most = 0;
  for (const Round& round : rounds_) {
    if (round.seconds > seconds) continue;
    most = std::max(most, multiple(round.work, unit) * seconds / round.seconds);
  }
  return most;
}

double Pace::shortest_seconds() const {
  double shortest = std::numeric_limits<double>::infinity();
  for (const Round& round : rounds_) shortest = std::min(shortest, round.seconds);
  return shortest;
}

}  // namespace vectune
