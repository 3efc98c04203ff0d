#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

struct Repeats {
  std::uint64_t bytes;  ///< That a sample aims to move.
  std::uint64_t most;
};
constexpr Repeats on_same_arrays{1 << 30, 64};
constexpr Repeats in_rotation{1 << 29, 16};
// Lines that loads and stores mark as evict-first leave the others in L2 for longer.
constexpr std::uint64_t l2_sizes_between_uses = 4;

/// Of the first array in the role that an export's caller gives, or -1. With rows it is one that
/// spans both axes, whichever the expression names first.
int first_array(const Op& op, bool (Operand::*has_role)() const) {
  for (int i = 0; op.formula.has_rows && i < std::ssize(op.formula.arrays); ++i) {
    if ((op.operands[i].*has_role)() && is_full(op.formula.arrays[i].subscript)) return i;
  }
  const auto found = std::ranges::find_if(op.signature, has_role);
  return found == op.signature.end() ? -1 : static_cast<int>(op.array_index(found->name));
}

}  // namespace

Sampling sampling_of(const Op& op, const Problem& problem, const Device& device) {
  const CacheFacts& facts = facts_of(problem.workload.cache);
  Sampling sampling{facts.prelude};
  if (!facts.repeats) return sampling;
  const auto [bytes, most] = facts.rotates ? in_rotation : on_same_arrays;
  const std::uint64_t calls = std::clamp<std::uint64_t>(bytes / op.bytes_moved(problem), 2, most);
  sampling.calls = static_cast<int>(calls);
  if (facts.rotates) {
    const std::uint64_t others =
        l2_sizes_between_uses * device.l2_bytes / op.footprint_bytes(problem) + 1;
    sampling.copies = static_cast<int>(std::min(others, calls)) + 1;
  }
  if (facts.is_fed) {
    sampling.produced = first_array(op, &Operand::is_read);
    sampling.consumed = first_array(op, &Operand::is_written);
  }
  return sampling;
}

Sampling shortened(Sampling sampling, double call_us) {
  constexpr double longest_us = 2000;
  if (sampling.calls > 2 && sampling.calls * call_us > longest_us)
    sampling.calls = std::max(2, static_cast<int>(longest_us / call_us));
  return sampling;
}

bool is_bound_by_arithmetic(const Op& op, const Problem& problem, const Device& device,
                            double call_us) {
  return call_us > 4 * expected_sample_us(op, problem.in_state(Cache::cold), device);
}

int calls_in_a_row(const Sampling& sampling) {
  return sampling.calls == 1 ? 1 : sampling.calls / sampling.copies + 1;
}

int most_calls_in_a_row(Cache cache) {
  return facts_of(cache).keeps_arrays() ? on_same_arrays.most + 1 : 1;
}

std::uint64_t timed_bytes(const Op& op, const Problem& problem) {
  std::uint64_t bytes = op.bytes_moved(problem);
  if (!facts_of(problem.workload.cache).is_fed) return bytes;
  for (const auto has_role : {&Operand::is_read, &Operand::is_written}) {
    const int index = first_array(op, has_role);
    if (index < 0) continue;
    const Array array = op.arrays(problem)[index];
    const bool is_rewritten = has_role == &Operand::is_read && array.contents.is_given();
    bytes += array.bytes() * (is_rewritten ? 2 : 1);
  }
  return bytes;
}

double expected_sample_us(const Op& op, const Problem& problem, const Device& device) {
  constexpr double overhead_us = 25;
  const Sampling sampling = sampling_of(op, problem, device);
  const double bytes_per_us = 900 * std::max(dram_peak_gbps(device), 100.0);
  const double launches_us = sampling.consumed >= 0 ? 4 : 1;
  const double call_us = launches_us + static_cast<double>(timed_bytes(op, problem)) / bytes_per_us;
  const double prelude_us = sampling.prelude == Prelude::none
                                ? 0
                                : static_cast<double>(flush_bytes(device)) / bytes_per_us;
  return overhead_us + prelude_us + (sampling.calls == 1 ? 1 : sampling.calls + 1) * call_us;
}

}  // namespace vectune
