#pragma once

#include <cstddef>
#include <span>

#include "tuner/core/estimate.hpp"

namespace vectune {

// `step` is the timer's step in the unit of the samples, or 0 for values that are not rounded.

/// The mean of the middle half, which ignores outliers as a median does. If that half spans two
/// steps or less, it takes in the samples within a step of it: a timer rounds up or down in just
/// the proportion that makes the mean right, so neither tick may be cut off. `samples` is not
/// empty.
double middle_mean(std::span<const double> samples, double step = 0);

/// The standard error of `middle_mean`, by Tukey and McLaughlin, and at least what rounding usually
/// causes. Infinite for a single sample.
double middle_mean_error(std::span<const double> samples, double step = 0);

struct LogTime {
  double centre = 0;
  double error = 0;
};

/// The middle mean and its error on a log scale, for few samples. It also ignores an outlier among
/// three, whose middle half is all of them.
LogTime log_time(std::span<const double> samples, double step);

/// How many rounded samples of `time` say as much as one from an exact timer. At least 1.
double samples_for_one(double time, double step);

/// The t such that Student's distribution holds `confidence` between -t and t.
double student_t(double confidence, std::size_t degrees_of_freedom);

/// The confidence of every interval that vectune reports.
inline constexpr double reported_confidence = 0.99;

/// The middle mean of samples taken in `groups` equal runs, each on its own allocation. Samples on
/// one allocation share a bias, so the interval is the wider of two: that of the pooled samples,
/// and that of the groups' means. It has a width whenever `step` has.
Estimate estimate_time(std::span<const double> samples, std::size_t groups, double step);

/// The ratio of two times, from samples paired by position and grouped as for `estimate_time`.
Estimate estimate_ratio(std::span<const double> numerator, std::span<const double> denominator,
                        std::size_t groups, double step);

}  // namespace vectune
