#include "tuner/measure/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace vectune {
namespace {

// Odd, and more than the largest tile.
constexpr std::uint64_t ragged_n = 70'003;
constexpr std::uint64_t short_n = 1003;
constexpr std::size_t case_count = 4;

static_assert(static_cast<int>(ProbeType::i32) == static_cast<int>(Dtype::i32));

struct Case {
  const char* name;
  Operands operands;
};

std::array<Case, case_count> cases_for(const Operands& full, const Operands& small) {
  return {{{"the timed size", full},
           {"a ragged tail", small},
           {"less than a tile", {small.a, small.b, small.c, short_n}},
           {"in place", {small.a, small.b, small.a, ragged_n}}}};
}

std::string describe(Finding finding, const Case& where) {
  constexpr std::array<const char*, 4> faults = {"", "wrong sum", "guard overwritten",
                                                 "input changed"};
  return fmt::format("{} at element {} of {} ({})", faults[finding % 4],
                     static_cast<long long>(finding / 4) - guard_elements, where.operands.n,
                     where.name);
}

}  // namespace

Checker::Checker(const Gpu& gpu, void* probes, Dtype dtype)
    : gpu_(gpu),
      dtype_(dtype),
      fill_(gpu.find_kernel(probes, "fill_inputs")),
      poison_(gpu.find_kernel(probes, "poison_output")),
      verify_(gpu.find_kernel(probes, "verify_arrays")),
      small_(gpu, ragged_n * element_bytes(dtype)),
      findings_(gpu.allocate_mapped(case_count * sizeof(Finding))) {}

Launch Checker::over(Kernel kernel, const Operands& operands) const {
  constexpr unsigned block = 256;
  const std::uint64_t needed = (operands.n + 2 * guard_elements + block - 1) / block;
  const std::uint64_t enough = std::uint64_t{32} * gpu_.details().device.model.sm_count;
  return {kernel, static_cast<unsigned>(std::min(needed, enough)), block};
}

// Only the in-place case can afford NaN among its sums: it has no poison to mistake them for.
Probe Checker::probe_of(const Operands& operands) const {
  return {operands.a,
          operands.b,
          operands.c,
          static_cast<long long>(operands.n),
          static_cast<ProbeType>(dtype_),
          operands.c == operands.a};
}

void Checker::fill(const Operands& operands) const {
  gpu_.launch(over(fill_, operands), probe_of(operands));
}

std::optional<std::string> Checker::find_fault(const LoadedKernel& contender,
                                               const Operands& filled) const {
  const auto cases = cases_for(filled, small_.operands(ragged_n));
  auto* findings = static_cast<Finding*>(findings_.get());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Operands& operands = cases[i].operands;
    findings[i] = 0;
    if (operands.a != filled.a) fill(operands);
    if (operands.c != operands.a) gpu_.launch(over(poison_, operands), probe_of(operands));
    contender.enqueue(gpu_, operands);
    gpu_.launch(over(verify_, operands), probe_of(operands), findings + i);
  }
  gpu_.synchronize();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (findings[i] == 0) continue;
    fill(filled);
    return describe(findings[i], cases[i]);
  }
  return std::nullopt;
}

}  // namespace vectune
