#include "tuner/measure/method.hpp"

namespace vectune {

Sampling sampling_of(const Op& op, const Problem& problem) {
  const CacheFacts& facts = facts_of(problem.workload.cache);
  if (!facts.repeats) return {facts.prelude};
  return {facts.prelude, static_cast<int>(std::clamp<std::uint64_t>(
                             (1 << 30) / op.bytes_moved(problem), 2, most_calls))};
}

int calls_in_a_row(Sampling sampling) {
  return sampling.calls + (sampling.prelude == Prelude::same_call ? 1 : 0);
}

double expected_sample_us(const Op& op, const Problem& problem, const Device& device) {
  constexpr double overhead_us = 25;
  const Sampling sampling = sampling_of(op, problem);
  const double bytes_per_us = 900 * std::max(dram_peak_gbps(device), 100.0);
  const double call_us = 1 + static_cast<double>(op.bytes_moved(problem)) / bytes_per_us;
  const double prelude_us = sampling.prelude == Prelude::overwrite_l2
                                ? static_cast<double>(flush_bytes(device)) / bytes_per_us
                                : call_us;
  return overhead_us + prelude_us + sampling.calls * call_us;
}

}  // namespace vectune
