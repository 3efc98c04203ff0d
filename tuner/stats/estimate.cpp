#include "tuner/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

namespace vectune {
namespace {

std::vector<double> sorted(std::span<const double> samples) {
  std::vector<double> copy(samples.begin(), samples.end());
  std::sort(copy.begin(), copy.end());
  return copy;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squared_deviations(std::span<const double> values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

std::size_t middle_count(std::size_t count) { return count - 2 * (count / 4); }

/// P(|T| < sqrt(degrees) * tan(angle)), by the finite series for whole degrees of freedom.
double student_mass(double angle, std::size_t degrees) {
  const bool odd = degrees % 2 == 1;
  const double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double sum = 0;
  for (std::size_t k = odd ? 3 : 2; k <= degrees; k += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(k - 1) / static_cast<double>(k);
  }
  return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

/// An estimate made on logarithms, turned back. Its bounds are positive however wide it is.
Estimate from_logarithms(std::span<const double> logs, std::size_t groups) {
  const std::size_t degrees = std::max<std::size_t>(middle_count(logs.size()) - 1, 1);
  double half_width = student_t(reported_confidence, degrees) * middle_mean_error(logs);
  if (groups > 1) {
    const std::size_t length = logs.size() / groups;
    std::vector<double> means;
    for (std::size_t g = 0; g < groups; ++g) {
      means.push_back(middle_mean(logs.subspan(g * length, length)));
    }
    const double error =
        std::sqrt(squared_deviations(means) / static_cast<double>(groups * (groups - 1)));
    half_width = std::max(half_width, student_t(reported_confidence, groups - 1) * error);
  }
  const double centre = middle_mean(logs);
  return {std::exp(centre), std::exp(centre - half_width), std::exp(centre + half_width)};
}

}  // namespace

double middle_mean(std::span<const double> samples) {
  const std::vector<double> values = sorted(samples);
  return mean({values.data() + values.size() / 4, middle_count(values.size())});
}

double middle_mean_error(std::span<const double> samples) {
  if (samples.size() < 2) return std::numeric_limits<double>::infinity();
  std::vector<double> values = sorted(samples);
  const double low = values[values.size() / 4];
  const double high = values[values.size() - 1 - values.size() / 4];
  for (double& value : values) value = std::clamp(value, low, high);
  const auto kept = static_cast<double>(middle_count(values.size()));
  return std::sqrt(squared_deviations(values) / (kept * (kept - 1)));
}

double student_t(double confidence, std::size_t degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 40; ++step) {
    const double angle = (low + high) / 2;
    (student_mass(angle, degrees_of_freedom) < confidence ? low : high) = angle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(low);
}

Estimate estimate_time(std::span<const double> samples, std::size_t groups) {
  std::vector<double> logs;
  for (const double sample : samples) logs.push_back(std::log(sample));
  return from_logarithms(logs, groups);
}

Estimate estimate_ratio(std::span<const double> numerator, std::span<const double> denominator,
                        std::size_t groups) {
  std::vector<double> logs;
  for (std::size_t i = 0; i < numerator.size(); ++i) {
    logs.push_back(std::log(numerator[i] / denominator[i]));
  }
  return from_logarithms(logs, groups);
}

}  // namespace vectune
