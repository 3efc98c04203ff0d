#include "tuner/tune/drift.hpp"

#include <cmath>

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

constexpr double clear_errors = 4;

}  // namespace

double DriftGauge::correction(std::span<const double> anchor_us) {
  if (anchor_us.empty()) return 1;
  double factor = 1;
  if (!history_us_.empty()) {
    const double then = middle_mean(history_us_, step_us_);
    const double now = middle_mean(anchor_us, step_us_);
    // A few samples say little about their own scatter, so the history's stands in for it.
    const double count_ratio =
        static_cast<double>(history_us_.size()) / static_cast<double>(anchor_us.size());
    const double error = middle_mean_error(history_us_, step_us_) * std::sqrt(1 + count_ratio);
    if (std::abs(now - then) > clear_errors * error) factor = then / now;
  }
  for (const double sample : anchor_us) history_us_.push_back(sample * factor);
  return factor;
}

}  // namespace vectune
