#include "tuner/worker/checker.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "tuner/check/judge.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_cases = 4;
constexpr std::size_t arrays_in_probe = std::extent_v<decltype(Probe::arrays)>;

Verification wrong(const std::string& detail) { return {TrialStatus::wrong_output, detail}; }

bool any_array(const ProbeArray&) { return true; }
bool is_changed(const ProbeArray& array) { return array.written || !array.read; }
bool is_updated(const ProbeArray& array) { return array.written && array.read; }

}  // namespace

Accuracy accuracy_of(const Tally& tally, std::uint64_t results) {
  const double rms = std::sqrt(tally.squared_errors / tally.squared_results);
  const double worst = std::bit_cast<double>(tally.worst_error) /
                       std::sqrt(tally.squared_results / static_cast<double>(results));
  return std::isfinite(rms + worst) ? Accuracy{rms, worst} : Accuracy{};
}

Checker::Memory::Memory(const Gpu& gpu)
    : tallies(gpu.allocate(std::max(most_cases * sizeof(Tally), sizeof(Gauge)))) {}

Checker::Checker(const Gpu& gpu, void* probes, const WorkOrder& order, Memory& memory)
    : gpu_(gpu),
      fill_(gpu.find_kernel(probes, order.by_rows        ? "fill_row_arrays"
                                    : order.by_tolerance ? "fill_own_arrays"
                                                         : "fill_arrays")),
      cases_(order.cases),
      tallies_(static_cast<Tally*>(memory.tallies.get())) {
  if (cases_.size() == 1) return;
  if (!order.by_rows) {
    digest_ = gpu.find_kernel(probes, "digest_arrays");
    verify_ = gpu.find_kernel(probes, "verify_arrays");
  }
  const std::vector<std::uint64_t> bytes = cases_[1].array_bytes();
  if (!memory.arrays || !memory.arrays->holds(bytes)) memory.arrays.emplace(gpu, bytes);
  for (std::size_t i = 1; i < cases_.size(); ++i)
    small_calls_.push_back(memory.arrays->call(cases_, i));
}

Launch Checker::over(Kernel kernel, const Probe& probe) const {
  constexpr unsigned block = 256;
  long long longest = 0;
  for (const ProbeArray& array : probe.arrays)
    longest = std::max(longest, array.elements + array.unused);
  const std::uint64_t needed = (longest + 2 * guard_elements + block - 1) / block;
  const std::uint64_t enough = std::uint64_t{32} * gpu_.details().device.model.sm_count;
  return {kernel, {static_cast<unsigned>(std::min(needed, enough))}, {block}};
}

Probe Checker::probe_of(const Call& call, std::size_t first_array) const {
  Probe probe = cases_[call.check_case].formula;
  probe.count = static_cast<int>(std::min(call.views.size() - first_array, arrays_in_probe));
  std::copy_n(&call.views[first_array], probe.count, probe.arrays);
  return probe;
}

void Checker::fill(const Call& call, bool (*which)(const ProbeArray&)) const {
  if (std::ranges::none_of(call.views, which)) return;
  for (std::size_t first = 0; first < call.views.size(); first += arrays_in_probe) {
    const Probe probe = probe_of(call, first);
    unsigned mask = 0;
    for (int i = 0; i < probe.count; ++i) mask |= which(probe.arrays[i]) ? 1U << i : 0;
    gpu_.launch(over(fill_, probe), probe, mask);
  }
}

void Checker::fill(const Call& call) const { fill(call, any_array); }
void Checker::reset(const Call& call) const { fill(call, is_changed); }
void Checker::restore(const Call& call) const { fill(call, is_updated); }

void Checker::fill_with_noise(void* start, std::uint64_t bytes) const {
  const ProbeArray words{.start = start,
                         .elements = static_cast<long long>(bytes / sizeof(Word)),
                         .read = true,
                         .format = format_of(Dtype::f64),
                         .data = {.keep = ~Word{0}}};
  const Probe probe{.arrays = {words}, .count = 1};
  gpu_.launch(over(fill_, probe), probe, 1U);
}

std::vector<Tally> Checker::run(const LoadedPlan& plan, const std::vector<Call>& calls,
                                bool verify) const {
  std::vector<Tally> tallies(calls.size());
  gpu_.zero(tallies_, tallies.size() * sizeof(Tally));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Probe probe = probe_of(calls[i]);
    fill(calls[i], i == 0 ? is_changed : any_array);
    plan.enqueue(calls[i]);
    gpu_.launch(over(digest_, probe), probe, tallies_ + i);
    if (verify) gpu_.launch(over(verify_, probe), probe, tallies_ + i);
  }
  gpu_.read(tallies.data(), tallies_, tallies.size() * sizeof(Tally));
  return tallies;
}

Verification Checker::wrong_at(
    Word finding, const LoadedPlan& plan, const Call& call,
    const std::function<Allowed(const Probe&, int output, long long element)>& allowed) const {
  const CheckCase& where = cases_[call.check_case];
  const Fault fault = fault_of(finding);
  const long long element = element_of(finding);
  Verification found = wrong(fmt::format("{} at element {} of {} ({})", name_of(fault), element,
                                         where.formula.n, where.name));
  found.is_wrong_from_the_start = fault == Fault::wrong_result && element == 0;
  if (fault != Fault::wrong_result && fault != Fault::unwritten) return found;
  fill(call);
  plan.enqueue(call);
  const Probe probe = probe_of(call);
  found.detail += wrong_value(gpu_, probe, where, element,
                              [&](int output) { return allowed(probe, output, element); });
  return found;
}

Verification Checker::judge(const LoadedPlan& plan, const std::vector<Call>& calls,
                            const std::vector<Tally>& tallies, bool differed) const {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].finding != 0)
      return wrong_at(tallies[i].finding, plan, calls[i], allowed_by_program);
  }
  if (differed && std::ranges::equal(tallies, trusted_, {}, &Tally::digest, &Tally::digest))
    return wrong("its output differed between two runs");
  return {};
}

std::vector<Call> Checker::all_calls(const Call& filled) const {
  std::vector<Call> calls = {filled};
  append(calls, small_calls_);
  return calls;
}

Verification Checker::check_bounds(const LoadedPlan& plan, const Call& filled) {
  const Program& program = cases_.front().formula.program;
  const std::vector<Call> calls = all_calls(filled);
  const bool has_twin = !trusted_.empty() && !program.any_order;
  if (!has_twin ||
      !std::ranges::equal(run(plan, calls, false), trusted_, {}, &Tally::digest, &Tally::digest)) {
    if (has_twin) fill(filled);  // The plan may have changed an input.
    const std::vector<Tally> tallies = run(plan, calls, true);
    if (Verification found = judge(plan, calls, tallies, has_twin);
        found.status != TrialStatus::ok) {
      fill(filled);
      return found;
    }
    trusted_ = tallies;
  }
  return {.accuracy = accuracy_of(trusted_.front(), cases_.front().formula.n * program.outputs)};
}

}  // namespace vectune
