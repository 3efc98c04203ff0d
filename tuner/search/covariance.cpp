#include "tuner/search/covariance.hpp"

#include <cmath>
#include <utility>

namespace vectune {
namespace {

// A score is level + weight * trend + the rest. These are the priors of level and weight.
constexpr float level_variance = 1;
constexpr float weight_mean = 0.5F;
constexpr float weight_variance = 0.25F;

}  // namespace

Covariance::Covariance(Hyperparameters shape, const std::vector<Datum>& data)
    : shape_(std::move(shape)),
      columns_(shape_.parameters.size()),
      factors_(shape_.parameters.size()) {
  for (const Datum& datum : data) {
    for (std::size_t p = 0; p < columns_.size(); ++p) columns_[p].push_back(datum.point[p]);
    trends_.push_back(datum.trend);
  }
}

const Vector& Covariance::factors(std::size_t parameter, std::uint16_t index) const {
  std::vector<Vector>& by_value = factors_[parameter];
  if (by_value.size() <= index) by_value.resize(index + 1);
  Vector& row = by_value[index];
  if (row.empty()) {
    const auto [change, step] = shape_.parameters[parameter];
    row.reserve(trends_.size());
    for (const int other : columns_[parameter]) {
      const auto distance = static_cast<float>(change + step * std::abs(other - index));
      row.push_back(other == index ? 1 : std::exp(-distance));
    }
  }
  return row;
}

Vector Covariance::similarity(const Point& point, std::size_t count) const {
  Vector row(count, static_cast<float>(shape_.shared));
  for (std::size_t p = 0; p < point.size(); ++p) multiply(row, factors(p, point[p]));
  return row;
}

void Covariance::add_trend(Vector& row, float trend) const {
  const float slope = weight_variance * trend;
  for (std::size_t i = 0; i < row.size(); ++i) row[i] += level_variance + slope * trends_[i];
}

Vector Covariance::with_data(const Point& point, float trend) const {
  Vector row = similarity(point, trends_.size());
  add_trend(row, trend);
  return row;
}

Triangle Covariance::of_data(const std::vector<Datum>& data) const {
  Triangle matrix;
  for (const Datum& datum : data) {
    Vector row = similarity(datum.point, matrix.size() + 1);
    add_trend(row, datum.trend);
    row.back() += static_cast<float>(shape_.own) + datum.noise;
    matrix.push_back(std::move(row));
  }
  return matrix;
}

float Covariance::variance(float trend) const {
  return static_cast<float>(shape_.shared) + level_variance + weight_variance * trend * trend;
}

float prior_mean(float trend) { return weight_mean * trend; }

Vector residuals(const std::vector<Datum>& data) {
  Vector result;
  for (const Datum& datum : data) result.push_back(datum.score - prior_mean(datum.trend));
  return result;
}

}  // namespace vectune
