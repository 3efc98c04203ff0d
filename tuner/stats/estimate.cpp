#include "tuner/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

namespace vectune {
namespace {

/// Past the next tick and short of the one after, also for samples that were corrected for drift.
constexpr double reach_in_steps = 1.4;
/// A middle half that spans more steps holds rounding's ups and downs alike, and needs no help.
constexpr double narrow_in_steps = 2.5;
/// Slow samples within reach lift the mean above an exact timer's middle mean. An H100's samples,
/// rounded to 1.024 µs, show about this much, as a share of the time and of the step.
constexpr double hidden_tail_of_time = 0.005;
constexpr double hidden_tail_of_step = 0.1;
/// A tick that no sample fell on may still be due a few, so an interval allows for this many more.
constexpr double unseen_ticks = 4;
/// The scatter that sample counts are meant for, as a share of the time.
constexpr double usual_scatter = 0.025;

/// What rounding does to a value that is made of one sample, or of two.
struct Rounding {
  double step = 0;     ///< The largest of its steps.
  double span = 0;     ///< How far apart it can put two readings of one true value.
  double squares = 0;  ///< The sum of the squared steps.
};

Rounding rounding_of(double step) { return {step, step, step * step}; }

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squared_deviations(std::span<const double> values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

struct Middle {
  double mean = 0;
  double error = 0;
  std::size_t count = 0;
  bool is_widened = false;
};

Middle middle_of(std::span<const double> samples, Rounding rounding) {
  std::vector<double> values(samples.begin(), samples.end());
  std::ranges::sort(values);
  auto first = values.begin() + std::ssize(values) / 4;
  auto last = values.end() - std::ssize(values) / 4;
  const bool is_widened = *(last - 1) - *first < narrow_in_steps * rounding.step;
  if (is_widened) {
    const double reach = reach_in_steps * rounding.span;
    first = std::lower_bound(values.begin(), first, *first - reach);
    last = std::upper_bound(last, values.end(), *(last - 1) + reach);
  }
  const std::span<const double> kept(first, last);
  if (kept.size() < 2) return {mean(kept), std::numeric_limits<double>::infinity(), 1};

  std::fill(values.begin(), first, kept.front());
  std::fill(last, values.end(), kept.back());
  const auto count = static_cast<double>(kept.size());
  // Samples that happen to agree hide the rounding, whose variance averages a sixth of a step².
  const double variance = std::max(squared_deviations(values) / (count - 1), rounding.squares / 6);
  return {mean(kept), std::sqrt(variance / count), kept.size(), is_widened};
}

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

/// Half the width of the interval around `pooled`, the middle of all the values.
double half_width(std::span<const double> values, const Middle& pooled, std::size_t groups,
                  Rounding rounding) {
  const double unseen =
      std::sqrt(unseen_ticks * rounding.squares) / static_cast<double>(pooled.count);
  const double width = student_t(reported_confidence, std::max<std::size_t>(pooled.count - 1, 1)) *
                       std::hypot(pooled.error, unseen);
  if (groups < 2) return width;

  if (!pooled.is_widened) rounding = {};
  const std::size_t length = values.size() / groups;
  std::vector<double> means;
  means.reserve(groups);
  for (std::size_t g = 0; g < groups; ++g) {
    means.push_back(middle_of(values.subspan(g * length, length), rounding).mean);
  }
  const double error =
      std::sqrt(squared_deviations(means) / static_cast<double>(groups * (groups - 1)));
  return std::max(width, student_t(reported_confidence, groups - 1) * error);
}

/// The bounds are positive however wide the interval is.
Estimate around(double value, double relative_half_width) {
  return {value, value * std::exp(-relative_half_width), value * std::exp(relative_half_width)};
}

}  // namespace

double middle_mean(std::span<const double> samples, double step) {
  return middle_of(samples, rounding_of(step)).mean;
}

double middle_mean_error(std::span<const double> samples, double step) {
  return middle_of(samples, rounding_of(step)).error;
}

LogTime log_time(std::span<const double> samples, double step) {
  Middle middle = middle_of(samples, rounding_of(step));
  LogTime time{std::log(middle.mean), middle.error / middle.mean};
  std::vector<double> values(samples.begin(), samples.end());
  // Logarithms damp an outlier that gets into the middle half, but rounding does not cancel in
  // them.
  if (!middle.is_widened) {
    for (double& value : values) value = std::log(value);
    middle = middle_of(values, rounding_of(step / middle.mean));
    time = {middle.mean, middle.error};
  }
  if (samples.size() == 3) {
    values.assign(samples.begin(), samples.end());
    std::ranges::sort(values);
    const double median = values[1];
    std::erase_if(values, [&](double x) { return std::abs(x - median) > reach_in_steps * step; });
    time.centre = std::log(mean(values));
  }
  return time;
}

double samples_for_one(double time, double step) {
  // Rounding scatters most, by half a step, when the time lies midway between two ticks.
  return 1 + std::pow(step / 2 / (usual_scatter * time), 2);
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

Estimate estimate_time(std::span<const double> samples, std::size_t groups, double step) {
  const Rounding rounding = rounding_of(step);
  const Middle time = middle_of(samples, rounding);
  const double hidden =
      time.is_widened ? std::min(hidden_tail_of_time * time.mean, hidden_tail_of_step * step) : 0;
  return around(time.mean, (half_width(samples, time, groups, rounding) + hidden) / time.mean);
}

Estimate estimate_ratio(std::span<const double> numerator, std::span<const double> denominator,
                        std::size_t groups, double step) {
  // Rounding cancels in sums of samples, but not in their quotients or logarithms. So the pairs
  // are subtracted, each sample as a share of its own time, to refine the quotient of the times.
  const double above = middle_mean(numerator, step);
  const double below = middle_mean(denominator, step);
  std::vector<double> differences;
  differences.reserve(numerator.size());
  for (std::size_t i = 0; i < numerator.size(); ++i) {
    differences.push_back(numerator[i] / above - denominator[i] / below);
  }
  const Rounding rounding{step / std::min(above, below), step / above + step / below,
                          std::pow(step / above, 2) + std::pow(step / below, 2)};
  const Middle rest = middle_of(differences, rounding);
  return around(above / below * std::exp(rest.mean),
                half_width(differences, rest, groups, rounding));
}

}  // namespace vectune
