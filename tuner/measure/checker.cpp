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

using OwnTallies = std::array<OwnTally, most_arrays>;

/// The problem at about `n`. Rows that are aligned stay so.
Problem resized(const Problem& problem, std::uint64_t n) {
  Problem small{problem.workload, n};
  while (has_ragged_rows(small) && !has_ragged_rows(problem)) ++small.n;
  return small;
}

constexpr std::array faults = {"wrong result", "nothing written", "guard overwritten",
                               "input changed"};

std::string describe(Word finding, std::uint64_t n, const char* where) {
  return fmt::format("{} at element {} of {} ({})", faults[finding % 4],
                     static_cast<long long>(finding / 4) - guard_elements, n, where);
}

std::optional<std::string> own_fault(const OwnTallies& tallies, const Probe& probe) {
  if (tallies[0].finding != 0) return describe(~tallies[0].finding, probe.n, "the timed size");
  for (int k = 0; k < probe.program.outputs; ++k) {
    const OwnTally& tally = tallies[k];
    if (tally.finite == 0)
      return "an output has no finite result to compare. If the kernel adds to it, make it inout";
    // An update smaller than the tolerance shows only in bulk. Rounding loses far fewer than this.
    if (tally.stuck > 8 + tally.due / 8)
      return fmt::format("{} of the {} elements that should change did not", tally.stuck,
                         tally.due);
  }
  return std::nullopt;
}

Accuracy accuracy_of(const Tally& tally, std::uint64_t results) {
  const double rms = std::sqrt(tally.squared_errors / tally.squared_results);
  const double worst = std::bit_cast<double>(tally.worst_error) /
                       std::sqrt(tally.squared_results / static_cast<double>(results));
  return std::isfinite(rms + worst) ? Accuracy{rms, worst} : Accuracy{};
}

Probe placed(Probe probe, const Operands& operands) {
  for (int i = 0; i < probe.count; ++i) probe.arrays[i].start = operands.arrays[i];
  return probe;
}

bool any_array(const ProbeArray&) { return true; }
bool is_changed(const ProbeArray& array) { return array.written || !array.read; }
bool is_updated(const ProbeArray& array) { return array.written && array.read; }

}  // namespace

Checker::Bench::Bench(const Gpu& gpu)
    : tallies(gpu.allocate(std::max(most_cases * sizeof(Tally), sizeof(OwnTallies)))) {}

bool is_wrong_from_the_start(std::string_view detail) {
  return detail.starts_with(fmt::format("{} at element 0 ", faults[0]));
}

Checker::Checker(const Gpu& gpu, void* probes, const Problem& problem, Bench& bench)
    : gpu_(gpu),
      fill_(gpu.find_kernel(probes, "fill_arrays")),
      digest_(gpu.find_kernel(probes, "digest_arrays")),
      verify_(gpu.find_kernel(probes, "verify_arrays")),
      probes_(probes),
      timed_(probe_of(problem, timing_data(problem))),
      tallies_(static_cast<Tally*>(bench.tallies.get())) {
  if (op_of(problem.workload).own) return;
  const std::vector<std::uint64_t> bytes = allocation_bytes(resized(problem, ragged_n));
  if (!bench.arrays || !bench.arrays->holds(bytes)) bench.arrays.emplace(gpu, bytes);
  const Operands ragged = bench.arrays->operands(resized(problem, ragged_n));
  const Operands brief = bench.arrays->operands(resized(problem, short_n));
  const Data data = timed_.arrays[0].data;
  small_cases_ = {{"a ragged tail", ragged, placed(probe_of(ragged.problem, data), ragged)},
                  {"less than a tile", brief, placed(probe_of(brief.problem, data), brief)}};
  if (timed_.program.shape != Program::Shape::total) small_cases_.push_back(hardest_case(ragged));
}

/// Where the op allows it, the first input is also its first output.
Checker::Case Checker::hardest_case(const Operands& operands) const {
  const Data data = hardest_data(operands.problem.workload, timed_.arrays[0].data);
  Probe probe = placed(probe_of(operands.problem, data), operands);
  if (probe.program.shape != Program::Shape::elementwise || probe.arrays[0].written ||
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
  const long long longest = std::ranges::max(probe.arrays, {}, &ProbeArray::elements).elements;
  const std::uint64_t needed = (longest + 2 * guard_elements + block - 1) / block;
  const std::uint64_t enough = std::uint64_t{32} * gpu_.details().device.model.sm_count;
  return {kernel, {static_cast<unsigned>(std::min(needed, enough))}, {block}};
}

void Checker::fill(const Probe& probe, bool (*which)(const ProbeArray&)) const {
  unsigned mask = 0;
  for (int i = 0; i < probe.count; ++i) mask |= which(probe.arrays[i]) ? 1U << i : 0;
  if (mask != 0) gpu_.launch(over(fill_, probe), probe, mask);
}

void Checker::fill(const Operands& operands) const { fill(placed(timed_, operands), any_array); }

void Checker::fill_with_noise(void* start, std::uint64_t bytes) const {
  const ProbeArray words{.start = start,
                         .elements = static_cast<long long>(bytes / sizeof(Word)),
                         .read = true,
                         .format = format_of(Dtype::f64),
                         .data = {.keep = ~Word{0}}};
  fill({.arrays = {words}, .count = 1}, any_array);
}

void Checker::restore(const Operands& operands) const {
  fill(placed(timed_, operands), is_updated);
}

std::vector<Tally> Checker::run(const Contender& contender, const std::vector<Case>& cases,
                                bool verify) const {
  std::vector<Tally> tallies(cases.size());
  gpu_.zero(tallies_, tallies.size() * sizeof(Tally));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Probe& probe = cases[i].probe;
    fill(probe, i == 0 ? is_changed : any_array);
    contender.enqueue(cases[i].operands);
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
  std::vector<Case> cases = {{"the timed size", filled, placed(timed_, filled)}};
  cases.insert(cases.end(), small_cases_.begin(), small_cases_.end());
  const bool has_twin = !trusted_.empty() && !timed_.program.any_order;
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
  return {.accuracy = accuracy_of(trusted_.front(), filled.problem.n * timed_.program.outputs)};
}

Verification Checker::check_own(const Contender& contender, const Operands& filled) const {
  const Probe probe = placed(timed_, filled);
  OwnTallies tallies{};
  gpu_.zero(tallies_, sizeof tallies);
  fill(probe, is_changed);
  contender.enqueue(filled);
  for (const char* kernel : {"gauge_arrays", "compare_arrays"})
    gpu_.launch(over(gpu_.find_kernel(probes_, kernel), probe), probe, tallies_);
  gpu_.read(tallies.data(), tallies_, sizeof tallies);
  const std::optional<std::string> fault = own_fault(tallies, probe);
  if (!fault) return {};
  fill(filled);
  return {TrialStatus::wrong_output, *fault};
}

Verification Checker::learn_from(const Contender& reference, const Operands& spare) {
  for (int i = 0; i < timed_.count; ++i) timed_.arrays[i].expected = spare.arrays[i];
  fill(spare);
  return check_own(reference, spare);
}

}  // namespace vectune
