#pragma once

namespace vectune {

/// A measured value and its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool covers(double x) const { return low <= x && x <= high; }
  double half_width() const { return (high - low) / 2; }

  bool operator==(const Estimate&) const = default;
};

}  // namespace vectune
