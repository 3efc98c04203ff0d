#include "tuner/measure/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "tuner/op/work.hpp"

namespace vectune {
namespace {

// Odd, and more than the largest tile.
constexpr std::uint64_t ragged_n = 70'003;
constexpr std::uint64_t short_n = 1003;
constexpr std::size_t most_cases = 4;

/// The problem at about `n`. Rows that are aligned stay so.
Problem resized(const Problem& problem, std::uint64_t n) {
  Problem small{problem.workload, n};
  while (has_ragged_rows(small) && !has_ragged_rows(problem)) ++small.n;
  return small;
}

std::string describe(Word finding, std::uint64_t n, const char* where) {
  constexpr std::array<const char*, 4> faults = {"", "wrong result", "guard overwritten",
                                                 "input changed"};
  return fmt::format("{} at element {} of {} ({})", faults[finding % 4],
                     static_cast<long long>(finding / 4) - guard_elements, n, where);
}

Accuracy accuracy_of(const Tally& tally, std::uint64_t results) {
  const double rms = std::sqrt(tally.squared_errors / tally.squared_results);
  const double worst = std::bit_cast<double>(tally.worst_error) /
                       std::sqrt(tally.squared_results / static_cast<double>(results));
  return std::isfinite(rms + worst) ? Accuracy{rms, worst} : Accuracy{};
}

bool any_array(const ProbeArray&) { return true; }
bool is_changed(const ProbeArray& array) { return array.written || !array.read; }
bool is_updated(const ProbeArray& array) { return array.written && array.read; }

}  // namespace

Checker::Bench::Bench(const Gpu& gpu) : tallies(gpu.allocate(most_cases * sizeof(Tally))) {}

Checker::Checker(const Gpu& gpu, void* probes, const Problem& problem, Bench& bench)
    : gpu_(gpu),
      fill_(gpu.find_kernel(probes, "fill_arrays")),
      digest_(gpu.find_kernel(probes, "digest_arrays")),
      verify_(gpu.find_kernel(probes, "verify_arrays")),
      program_(program_of(problem.workload)),
      data_(timing_data(problem)),
      tallies_(static_cast<Tally*>(bench.tallies.get())) {
  const std::vector<std::uint64_t> bytes = allocation_bytes(resized(problem, ragged_n));
  if (!bench.arrays || !bench.arrays->holds(bytes)) bench.arrays.emplace(gpu, bytes);
  const Operands ragged = bench.arrays->operands(resized(problem, ragged_n));
  const Operands brief = bench.arrays->operands(resized(problem, short_n));
  small_cases_ = {{"a ragged tail", ragged, probe_of(ragged, data_)},
                  {"less than a tile", brief, probe_of(brief, data_)}};
  if (program_.shape != Program::Shape::total) small_cases_.push_back(hardest_case(ragged));
}

Probe Checker::probe_of(const Operands& operands, Data data) const {
  const Problem& problem = operands.problem;
  Probe probe{.n = static_cast<long long>(problem.n),
              .format = format_of(problem.workload.dtype),
              .data = data,
              .program = program_};
  std::vector<ArrayUse> uses = arrays_of(problem);
  if (const std::uint64_t bytes = workspace_bytes(problem))
    uses.push_back({bytes / probe.format.bytes});
  unsigned char* in = probe.in;
  unsigned char* out = probe.out;
  for (const auto& [elements, read, written] : uses) {
    if (read) *in++ = static_cast<unsigned char>(probe.count);
    if (written) *out++ = static_cast<unsigned char>(probe.count);
    probe.arrays[probe.count] = {operands.arrays[probe.count], static_cast<long long>(elements),
                                 read, written};
    ++probe.count;
  }
  return probe;
}

/// Where the op allows it, the first input is also its first output.
Checker::Case Checker::hardest_case(const Operands& operands) const {
  Probe probe = probe_of(operands, hardest_data(operands.problem.workload, data_));
  if (program_.shape != Program::Shape::elementwise || probe.arrays[0].written ||
      probe.arrays[probe.out[0]].read) {
    return {"special values", operands, probe};
  }
  std::vector<void*> arrays = operands.arrays;
  arrays[probe.out[0]] = arrays[0];
  probe.arrays[0].written = true;
  probe.out[0] = 0;
  return {"in place", make_operands(operands.problem, arrays), probe};
}

Launch Checker::over(Kernel kernel, const Probe& probe) const {
  constexpr unsigned block = 256;
  const std::uint64_t needed = (probe.n + 2 * guard_elements + block - 1) / block;
  const std::uint64_t enough = std::uint64_t{32} * gpu_.details().device.model.sm_count;
  return {kernel, static_cast<unsigned>(std::min(needed, enough)), block};
}

void Checker::fill(const Probe& probe, bool (*which)(const ProbeArray&)) const {
  unsigned mask = 0;
  for (int i = 0; i < probe.count; ++i) mask |= which(probe.arrays[i]) ? 1U << i : 0;
  if (mask != 0) gpu_.launch(over(fill_, probe), probe, mask);
}

void Checker::fill(const Operands& operands) const { fill(probe_of(operands, data_), any_array); }

void Checker::restore(const Operands& operands) const {
  fill(probe_of(operands, data_), is_updated);
}

std::vector<Tally> Checker::run(const Contender& contender, const std::vector<Case>& cases,
                                bool verify) const {
  std::vector<Tally> tallies(cases.size());
  gpu_.zero(tallies_, tallies.size() * sizeof(Tally));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Probe& probe = cases[i].probe;
    fill(probe, i == 0 ? is_changed : any_array);
    contender.enqueue(gpu_, cases[i].operands);
    gpu_.launch(over(digest_, probe), probe, tallies_ + i);
    if (verify) gpu_.launch(over(verify_, probe), probe, tallies_ + i);
  }
  gpu_.read(tallies.data(), tallies_, tallies.size() * sizeof(Tally));
  return tallies;
}

std::optional<std::string> Checker::first_fault(const std::vector<Case>& cases,
                                                const std::vector<Tally>& tallies,
                                                bool differed) const {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (tallies[i].finding != 0)
      return describe(~tallies[i].finding, cases[i].operands.problem.n, cases[i].name);
  }
  if (differed && std::ranges::equal(tallies, trusted_, {}, &Tally::digest, &Tally::digest))
    return "its output differed between two runs";
  return std::nullopt;
}

Verification Checker::check(const Contender& contender, const Operands& filled) {
  std::vector<Case> cases = {{"the timed size", filled, probe_of(filled, data_)}};
  cases.insert(cases.end(), small_cases_.begin(), small_cases_.end());
  const bool has_twin = !trusted_.empty() && !program_.any_order;
  if (!has_twin || !std::ranges::equal(run(contender, cases, false), trusted_, {}, &Tally::digest,
                                       &Tally::digest)) {
    if (has_twin) fill(filled);  // The config may have changed an input.
    const std::vector<Tally> tallies = run(contender, cases, true);
    if (const auto fault = first_fault(cases, tallies, has_twin)) {
      fill(filled);
      return {TrialStatus::wrong_output, *fault};
    }
    trusted_ = tallies;
  }
  return {.accuracy = accuracy_of(trusted_.front(), filled.problem.n * program_.outputs)};
}

}  // namespace vectune
