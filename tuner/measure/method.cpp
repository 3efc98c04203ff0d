#include "tuner/measure/method.hpp"

#include <algorithm>

#include "tuner/op/work.hpp"

namespace vectune {

std::uint64_t flush_bytes(const Device& device) { return 2 * device.l2_bytes; }

int launches_per_sample(const Problem& problem) {
  if (problem.workload.cache == Cache::cold) return 1;
  return static_cast<int>(std::clamp<std::uint64_t>((1 << 30) / bytes_moved(problem), 2, 64));
}

double expected_sample_us(const Problem& problem, const Device& device) {
  constexpr double overhead_us = 25;
  const double bytes_per_us = 900 * std::max(dram_peak_gbps(device), 100.0);
  const double launch_us = 1 + static_cast<double>(bytes_moved(problem)) / bytes_per_us;
  const double before_us = problem.workload.cache == Cache::cold
                               ? static_cast<double>(flush_bytes(device)) / bytes_per_us
                               : launch_us;
  return overhead_us + before_us + launches_per_sample(problem) * launch_us;
}

}  // namespace vectune
