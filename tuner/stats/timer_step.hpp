#pragma once

#include <span>

namespace vectune {

/// The largest step of which all the spans are multiples, or 0 if they show none.
double find_timer_step(std::span<const double> spans_us);

}  // namespace vectune
