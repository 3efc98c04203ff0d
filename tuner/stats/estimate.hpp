#pragma once

#include <cstddef>
#include <span>

#include "tuner/core/estimate.hpp"

namespace vectune {

/// The mean of the middle half. It ignores outliers as a median does, and unlike a median it
/// resolves differences finer than the timer's step. `samples` is not empty.
double middle_mean(std::span<const double> samples);

/// The standard error of `middle_mean`, by Tukey and McLaughlin. Infinite for a single sample.
double middle_mean_error(std::span<const double> samples);

/// The t such that Student's distribution holds `confidence` between -t and t.
double student_t(double confidence, std::size_t degrees_of_freedom);

/// The confidence of every interval that vectune reports.
inline constexpr double reported_confidence = 0.99;

/// The middle mean of samples taken in `groups` equal runs, each on its own allocation. Samples on
/// one allocation share a bias, so the interval is the wider of two: that of the pooled samples,
/// and that of the groups' means.
Estimate estimate_time(std::span<const double> samples, std::size_t groups);

/// The ratio of two times, from samples paired by position and grouped as for `estimate_time`.
Estimate estimate_ratio(std::span<const double> numerator, std::span<const double> denominator,
                        std::size_t groups);

}  // namespace vectune
