#include "tuner/search/posterior.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace vectune {
namespace {

// Deviations of optimism. No one setting suits both smooth and rugged spaces. The last is for
// cliffs, beside which a smooth model is far too sure of itself.
constexpr std::array<float, 4> boldness_by_turn{1, 2, 3, 8};

}  // namespace

Posterior::Posterior(const Hyperparameters& shape, std::vector<Datum> data)
    : data_(std::move(data)),
      covariance_(shape, data_),
      lower_(cholesky(covariance_.of_data(data_))),
      weights_(solve(lower_, residuals(data_))) {}

float Posterior::mean(const Point& point, float trend) const {
  return prior_mean(trend) + dot(covariance_.with_data(point, trend), weights_);
}

Belief Posterior::belief(std::size_t index) const {
  const Vector column = inverse_column(lower_, index);
  const float noise = data_[index].noise;
  const float variance = noise * (1 - noise * dot(column, column));
  return {data_[index].score - noise * weights_[index], std::sqrt(std::max(variance, 0.0F))};
}

std::vector<std::size_t> Posterior::pick(const std::vector<Datum>& options,
                                         std::size_t count) const {
  const Covariance among(covariance_.shape(), options);
  const auto own = static_cast<float>(covariance_.shape().own);
  // Each option's row of the Cholesky factor, were it the next datum.
  std::vector<Vector> rows;
  Vector variances;
  for (const Datum& option : options) {
    rows.push_back(solve_lower(lower_, covariance_.with_data(option.point, option.trend)));
    variances.push_back(covariance_.variance(option.trend) - dot(rows.back(), rows.back()));
  }
  const auto variance = [&](std::size_t i) { return std::max(variances[i], 0.0F) + own; };

  std::vector<std::size_t> picks;
  std::vector<bool> taken(options.size());
  while (picks.size() < std::min(count, options.size())) {
    const float boldness = boldness_by_turn[picks.size() % boldness_by_turn.size()];
    std::size_t next = options.size();
    float lowest = 0;
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (taken[i]) continue;
      const float bound = options[i].score - boldness * std::sqrt(variance(i));
      if (next == options.size() || bound < lowest) {
        next = i;
        lowest = bound;
      }
    }
    picks.push_back(next);
    taken[next] = true;

    const Datum& picked = options[next];
    const Vector prior = among.with_data(picked.point, picked.trend);
    const float pivot = std::sqrt(variance(next) + picked.noise);
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (taken[i]) continue;
      const float entry = (prior[i] - dot(rows[next], rows[i])) / pivot;
      rows[i].push_back(entry);
      variances[i] -= entry * entry;
    }
  }
  return picks;
}

}  // namespace vectune
