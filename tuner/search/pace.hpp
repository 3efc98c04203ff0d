#pragma once

#include <vector>

namespace vectune {

/// The size of a round.
struct Work {
  double new_points = 0;
  double samples = 0;
};

/// Predicts how long rounds take, from those so far.
///
/// A round costs a latency, plus something for each new point and each sample, in unknown shares.
/// Whatever they are, a round at most k >= 1 times an earlier one in both counts takes at most k
/// times as long. Every prediction is the tightest such bound.
class Pace {
 public:
  void record(const Work& work, double seconds);

  /// How many times `unit` fits into one round of `seconds`. Zero before the first round.
  double fits(const Work& unit, double seconds) const;

  /// No round is known to take less. Infinite before the first.
  double shortest_seconds() const;

 private:
  struct Round {
    Work work;
    double seconds = 0;
  };

  std::vector<Round> rounds_;
};

}  // namespace vectune
