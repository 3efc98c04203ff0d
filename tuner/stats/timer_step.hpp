#pragma once

#include <span>
#include <vector>

#include "tuner/core/trial.hpp"

namespace vectune {

/// The step of the timer that measured these spans: the largest of which they are multiples. They
/// may have been through a float or cut to a few decimals, and a tenth may stray. 0 if they show no
/// step: if all are equal, or fit one no better than chance would have it.
double find_timer_step(std::span<const double> spans_us);

/// The step of a stored race, from all its samples.
double find_timer_step(const std::vector<Trial>& race);

}  // namespace vectune
