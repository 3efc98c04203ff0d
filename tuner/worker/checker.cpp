#include "tuner/worker/checker.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include "tuner/check/probe.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_cases = 4;

using OutputTallies = std::array<OwnTally, most_arrays>;

Verification wrong(const std::string& detail) { return {TrialStatus::wrong_output, detail}; }

/// Of a tally's finding.
Verification wrong_at(Word finding, const CheckCase& where) {
  constexpr std::array faults = {"wrong result", "nothing written", "guard overwritten",
                                 "input changed"};
  const Word fault = ~finding % faults.size();
  const long long element = static_cast<long long>(~finding / faults.size()) - guard_elements;
  Verification found = wrong(fmt::format("{} at element {} of {} ({})", faults[fault], element,
                                         where.probe.n, where.name));
  found.is_wrong_from_the_start = static_cast<Fault>(fault) == Fault::wrong_result && element == 0;
  return found;
}

Verification judge_outputs(const OutputTallies& tallies, const CheckCase& where) {
  if (tallies[0].finding != 0) return wrong_at(tallies[0].finding, where);
  for (int k = 0; k < where.probe.program.outputs; ++k) {
    const OwnTally& tally = tallies[k];
    if (tally.finite == 0)
      return wrong(
          "an output has no finite result to compare. If the kernel adds to it, make it inout");
    // An update smaller than the tolerance shows only in bulk. Rounding loses far fewer than this.
    if (tally.stuck > 8 + tally.due / 8)
      return wrong(
          fmt::format("{} of the {} elements that should change did not", tally.stuck, tally.due));
  }
  return {};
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

Checker::Memory::Memory(const Gpu& gpu)
    : tallies(gpu.allocate(std::max(most_cases * sizeof(Tally), sizeof(OutputTallies)))) {}

Checker::Checker(const Gpu& gpu, void* probes, const std::vector<CheckCase>& cases, Memory& memory)
    : gpu_(gpu),
      fill_(gpu.find_kernel(probes, "fill_arrays")),
      digest_(gpu.find_kernel(probes, "digest_arrays")),
      verify_(gpu.find_kernel(probes, "verify_arrays")),
      probes_(probes),
      cases_(cases),
      tallies_(static_cast<Tally*>(memory.tallies.get())) {
  if (cases.size() == 1) return;
  const std::vector<std::uint64_t> bytes = cases[1].array_bytes();
  if (!memory.arrays || !memory.arrays->holds(bytes)) memory.arrays.emplace(gpu, bytes);
  for (std::size_t i = 1; i < cases.size(); ++i)
    small_calls_.push_back(memory.arrays->call(cases, i));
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

void Checker::fill(const Call& call) const { fill(call.probe, any_array); }

void Checker::fill_with_noise(void* start, std::uint64_t bytes) const {
  const ProbeArray words{.start = start,
                         .elements = static_cast<long long>(bytes / sizeof(Word)),
                         .read = true,
                         .format = format_of(Dtype::f64),
                         .data = {.keep = ~Word{0}}};
  fill({.arrays = {words}, .count = 1}, any_array);
}

void Checker::restore(const Call& call) const { fill(call.probe, is_updated); }

std::vector<Tally> Checker::run(const LoadedPlan& plan, const std::vector<Call>& calls,
                                bool verify) const {
  std::vector<Tally> tallies(calls.size());
  gpu_.zero(tallies_, tallies.size() * sizeof(Tally));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Probe& probe = calls[i].probe;
    fill(probe, i == 0 ? is_changed : any_array);
    plan.enqueue(calls[i]);
    gpu_.launch(over(digest_, probe), probe, tallies_ + i);
    if (verify) gpu_.launch(over(verify_, probe), probe, tallies_ + i);
  }
  gpu_.read(tallies.data(), tallies_, tallies.size() * sizeof(Tally));
  return tallies;
}

Verification Checker::judge(const std::vector<Tally>& tallies, bool differed) const {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].finding != 0) return wrong_at(tallies[i].finding, cases_[i]);
  }
  if (differed && std::ranges::equal(tallies, trusted_, {}, &Tally::digest, &Tally::digest))
    return wrong("its output differed between two runs");
  return {};
}

Verification Checker::check_bounds(const LoadedPlan& plan, const Call& filled) {
  const Program& program = filled.probe.program;
  std::vector<Call> calls = {filled};
  append(calls, small_calls_);
  const bool has_twin = !trusted_.empty() && !program.any_order;
  if (!has_twin ||
      !std::ranges::equal(run(plan, calls, false), trusted_, {}, &Tally::digest, &Tally::digest)) {
    if (has_twin) fill(filled);  // The plan may have changed an input.
    const std::vector<Tally> tallies = run(plan, calls, true);
    if (Verification found = judge(tallies, has_twin); found.status != TrialStatus::ok) {
      fill(filled);
      return found;
    }
    trusted_ = tallies;
  }
  return {.accuracy = accuracy_of(trusted_.front(), filled.probe.n * program.outputs)};
}

Verification Checker::check_tolerance(const LoadedPlan& plan, const Call& filled) const {
  Probe probe = filled.probe;
  for (std::size_t i = 0; i < expected_.size(); ++i) probe.arrays[i].expected = expected_[i];
  OutputTallies tallies{};
  gpu_.zero(tallies_, sizeof tallies);
  fill(probe, is_changed);
  plan.enqueue(filled);
  for (const char* kernel : {"gauge_arrays", "compare_arrays"})
    gpu_.launch(over(gpu_.find_kernel(probes_, kernel), probe), probe, tallies_);
  gpu_.read(tallies.data(), tallies_, sizeof tallies);
  Verification found = judge_outputs(tallies, cases_.front());
  if (found.status != TrialStatus::ok) fill(filled);
  return found;
}

Verification Checker::learn_from(const LoadedPlan& reference, const Call& spare) {
  expected_ = spare.arrays;
  fill(spare);
  return check_tolerance(reference, spare);
}

}  // namespace vectune
