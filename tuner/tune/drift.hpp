#pragma once

#include <span>
#include <vector>

namespace vectune {

/// Makes rounds comparable although the card's speed changes between them, or between runs. One
/// config, the anchor, is timed in every round.
class DriftGauge {
 public:
  explicit DriftGauge(double timer_step_us) : step_us_(timer_step_us) {}

  /// What to multiply a round's samples by, given the anchor's. It is 1 unless the anchor has moved
  /// by clearly more than its noise, since a needless correction would only add that noise.
  double correction(std::span<const double> anchor_us);

 private:
  double step_us_;
  std::vector<double> history_us_;
};

}  // namespace vectune
