#pragma once

#include "tuner/search/covariance.hpp"

namespace vectune {

/// What a point's true score is believed to be.
struct Belief {
  float mean = 0;
  float deviation = 0;
};

/// A Gaussian process, given its data.
class Posterior {
 public:
  Posterior(const Hyperparameters& shape, std::vector<Datum> data);

  /// The expected score of a point that is not among the data. Linear in their number.
  float mean(const Point& point, float trend) const;

  /// Of one of the data, quirk included. Quadratic in their number.
  Belief belief(std::size_t index) const;

  /// The indices of `count` of the unmeasured `options`, most promising first. Each pick is taken
  /// as measured before the next, so that a batch does not ask one question many times. An option's
  /// score is its `mean`.
  std::vector<std::size_t> pick(const std::vector<Datum>& options, std::size_t count) const;

 private:
  std::vector<Datum> data_;
  Covariance covariance_;
  Triangle lower_;
  Vector weights_;
};

}  // namespace vectune
