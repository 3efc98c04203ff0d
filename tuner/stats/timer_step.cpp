#include "tuner/stats/timer_step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vectune {

double find_timer_step(std::span<const double> spans_us) {
  long long step_ns = 0;
  for (const double span_us : spans_us) {
    if (std::isfinite(span_us)) step_ns = std::gcd(step_ns, std::llround(1000 * span_us));
  }
  return step_ns > 1 ? static_cast<double>(step_ns) / 1000 : 0;
}

}  // namespace vectune
