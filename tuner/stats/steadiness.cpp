#include "tuner/stats/steadiness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

using Samples = std::span<const double>;

constexpr std::size_t fewest_samples = 30;
constexpr double least_change = 0.02;  // Allocations differ by half of this when all is well.
constexpr double least_change_us = 0.08;

/// A smaller group is outliers, which the middle mean ignores.
constexpr std::size_t fewest_in_group = 8;
constexpr double least_group_share = 0.15;
/// The groups' distance over the sum of their interquartile ranges. The two halves of one normal
/// or flat distribution score 1 or less.
constexpr double least_separation = 2.5;
/// One time falls on two neighbouring ticks, and with a little noise on three.
constexpr double least_steps_apart = 2.5;

constexpr std::size_t stretches = 6;
constexpr double least_correlation = 0.8;  // One jump in the middle third of a race exceeds it.
constexpr double least_standard_errors = 5;

double size_of(Samples samples) { return static_cast<double>(samples.size()); }
double sum_of(Samples samples) { return std::accumulate(samples.begin(), samples.end(), 0.0); }

Samples part_of(Samples samples, std::size_t index, std::size_t parts) {
  const std::size_t length = samples.size() / parts;
  return samples.subspan(index * length, length);
}

bool differ(double a_us, double b_us) {
  return std::abs(a_us - b_us) > std::max(least_change * std::min(a_us, b_us), least_change_us);
}

double interquartile_range(Samples sorted) {
  return sorted[sorted.size() - 1 - sorted.size() / 4] - sorted[sorted.size() / 4];
}

/// How many samples lie below the cut that leaves the least variance within the groups (Otsu).
std::size_t best_cut(Samples sorted) {
  const std::size_t outliers = sorted.size() / 10;
  std::vector<double> values(sorted.begin(), sorted.end());
  for (double& value : values)
    value = std::clamp(value, sorted[outliers], sorted[sorted.size() - 1 - outliers]);
  const double mean = sum_of(values) / size_of(values);
  std::size_t best = 0;
  double best_score = 0;
  double deviation = 0;
  for (std::size_t cut = 1; cut < values.size(); ++cut) {
    deviation += values[cut - 1] - mean;
    const double score = deviation * deviation / static_cast<double>(cut * (values.size() - cut));
    if (score <= best_score) continue;
    best = cut;
    best_score = score;
  }
  return best;
}

bool each_keeps_to_one_side(Samples samples, std::size_t allocations, double border_us) {
  for (std::size_t i = 0; i < allocations; ++i) {
    const Samples part = part_of(samples, i, allocations);
    const std::size_t below = std::ranges::count_if(part, [&](double x) { return x < border_us; });
    if (std::min(below, part.size() - below) > part.size() / 8) return false;
  }
  return true;
}

std::optional<TwoGroups> find_groups(Samples samples, Samples sorted, std::size_t allocations,
                                     double step_us) {
  const std::size_t cut = best_cut(sorted);
  const Samples fast = sorted.first(cut);
  const Samples slow = sorted.subspan(cut);
  const Samples smaller = fast.size() < slow.size() ? fast : slow;
  if (smaller.size() < fewest_in_group || size_of(smaller) < least_group_share * size_of(sorted))
    return std::nullopt;
  const TwoGroups groups{middle_mean(fast, step_us), middle_mean(slow, step_us),
                         size_of(slow) / size_of(sorted),
                         each_keeps_to_one_side(samples, allocations, slow.front())};
  const double spread = interquartile_range(fast) + interquartile_range(slow);
  if (groups.slow_us - groups.fast_us <
          std::max(least_separation * spread, least_steps_apart * step_us) ||
      !differ(groups.fast_us, groups.slow_us))
    return std::nullopt;
  return groups;
}

double correlation_with_order(Samples values) {
  const double mean = sum_of(values) / size_of(values);
  double products = 0;
  double squares = 0;
  double place_squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double place = static_cast<double>(i) - (size_of(values) - 1) / 2;
    products += place * (values[i] - mean);
    squares += (values[i] - mean) * (values[i] - mean);
    place_squares += place * place;
  }
  return products / std::sqrt(squares * place_squares);
}

std::optional<Drift> find_drift(Samples samples, double step_us) {
  std::vector<double> times;
  double variance = 0;
  for (std::size_t i = 0; i < stretches; ++i) {
    const Samples stretch = part_of(samples, i, stretches);
    times.push_back(middle_mean(stretch, step_us));
    variance += std::pow(middle_mean_error(stretch, step_us), 2) / stretches;
  }
  const Drift drift{times.front(), times.back()};
  if (!differ(drift.start_us, drift.end_us) ||
      std::abs(drift.end_us - drift.start_us) < least_standard_errors * std::sqrt(2 * variance) ||
      std::abs(correlation_with_order(times)) < least_correlation)
    return std::nullopt;
  return drift;
}

}  // namespace

Steadiness judge_steadiness(Samples samples_us, std::size_t allocations, double step_us) {
  if (samples_us.size() < fewest_samples) return {};
  std::vector<double> sorted(samples_us.begin(), samples_us.end());
  std::ranges::sort(sorted);
  return {find_groups(samples_us, sorted, allocations, step_us), find_drift(samples_us, step_us)};
}

}  // namespace vectune
