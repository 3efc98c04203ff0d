#pragma once

#include <vector>

#include "tuner/search/matrix.hpp"
#include "tuner/space/space.hpp"

namespace vectune {

/// How much one parameter matters. Changing it by k ranks scales the correlation between two
/// points by exp(-(change + k * step)).
struct Sensitivity {
  double change = 0;
  double step = 0;  ///< Zero for names, which have no order.
};

/// Of the Gaussian process. Variances are in units of the scores' variance.
struct Hyperparameters {
  std::vector<Sensitivity> parameters;
  double shared = 1;  ///< The variance that similar points share.
  double own = 0;     ///< The variance of a point's quirk, of which its neighbours say nothing.
};

/// One measured point, as the process sees it. Lower scores are faster.
struct Datum {
  Point point;
  float score = 0;
  float noise = 0;  ///< The variance of the score.
  float trend = 0;  ///< The score that a related problem suggests.
};

/// The covariances between any point and a fixed set of points.
class Covariance {
 public:
  Covariance(Hyperparameters shape, const std::vector<Datum>& data);

  const Hyperparameters& shape() const { return shape_; }

  /// The part of the covariance that similarity explains, with the first `count` of the data.
  Vector similarity(const Point& point, std::size_t count) const;

  /// The prior covariance with each of the data, taking `point` to be none of them.
  Vector with_data(const Point& point, float trend) const;

  /// The prior covariance of the data's scores, noise included.
  Triangle of_data(const std::vector<Datum>& data) const;

  /// The prior variance at a point, less its quirk.
  float variance(float trend) const;

 private:
  const Vector& factors(std::size_t parameter, std::uint16_t index) const;
  void add_trend(Vector& row, float trend) const;

  Hyperparameters shape_;
  std::vector<Point> columns_;  // By parameter, then datum.
  Vector trends_;
  // By parameter, then value, then datum. Filled on first use: a parameter may have many values.
  mutable std::vector<std::vector<Vector>> factors_;
};

/// The prior mean at a point. The weight of the trend is uncertain, so the data can overrule it.
float prior_mean(float trend);

/// Each score less its prior mean.
Vector residuals(const std::vector<Datum>& data);

}  // namespace vectune
