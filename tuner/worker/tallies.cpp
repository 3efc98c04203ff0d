#include "tuner/worker/tallies.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "tuner/check/judge.hpp"
#include "tuner/op/numbers.hpp"

namespace vectune {

#define __device__
#include "templates/probe/program_inputs.cuh"
#include "templates/probe/row_data.cuh"
#undef __device__

namespace {

double number_on(const Gpu& gpu, const void* start, Format format, long long element) {
  Word bits = 0;
  gpu.read(&bits, static_cast<const char*>(start) + element * format.bytes, format.bytes);
  return number_of(format, bits);
}

/// ": c[7] is 0, not 3.25", for the first output that the GPU holds wrong there. Else nothing.
std::string wrong_value(const Gpu& gpu, const Probe& probe, const CheckCase& where,
                        long long element, const std::function<Allowed(int output)>& allowed) {
  for (int output = 0; output < probe.program.outputs; ++output) {
    const ProbeArray& array = probe.arrays[probe.out[output]];
    if (element < 0 || element >= array.elements) continue;
    const double got = number_on(gpu, array.start, array.format, element);
    const auto [low, high] = allowed(output);
    if (low > high || (std::isnan(low) ? std::isnan(got) : low <= got && got <= high)) continue;
    const auto shown = [&](double x) {
      return array.format.bytes == 8 ? fmt::format("{}", x) : fmt::format("{:.10g}", x);
    };
    return fmt::format(": {}[{}] is {}, not {}", where.names[probe.out[output]], element,
                       shown(got), low < high ? shown(low) + " to " + shown(high) : shown(low));
  }
  return {};
}

}  // namespace

std::vector<Tally> tally_calls(
    const Gpu& gpu, const Filler& filler, const LoadedPlan& plan, const std::vector<Call>& calls,
    Tally* on_gpu, const std::function<void(std::size_t call, const Probe&, Tally*)>& tally) {
  std::vector<Tally> tallies(calls.size());
  gpu.zero(on_gpu, tallies.size() * sizeof(Tally));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Probe probe = filler.probe_of(calls[i]);
    i == 0 ? filler.reset(calls[i]) : filler.fill(calls[i]);
    plan.enqueue(calls[i]);
    tally(i, probe, on_gpu + i);
  }
  gpu.read(tallies.data(), on_gpu, tallies.size() * sizeof(Tally));
  return tallies;
}

Accuracy accuracy_of(const Tally& tally, std::uint64_t results) {
  const double rms = std::sqrt(tally.squared_errors / tally.squared_results);
  const double worst = std::bit_cast<double>(tally.worst_error) /
                       std::sqrt(tally.squared_results / static_cast<double>(results));
  return std::isfinite(rms + worst) ? Accuracy{rms, worst} : Accuracy{};
}

Allowed allowed_by_program(const Probe& probe, int output, long long element) {
  const Program& program = probe.program;
  const auto input = [&](int k) -> double {
    return program.shape == Program::Shape::total ? telescoped(probe.n)
                                                  : input_value(probe, k, element);
  };
  Traced slots[most_slots];
  run_program(program, input, slots);
  const Range range = slots[program.result[output]].range;
  const Format format = probe.arrays[0].format;
  return range.is_unknown() ? Allowed{1, 0}
                            : Allowed{rounded(format, range.low), rounded(format, range.high)};
}

Allowed allowed_by_room(const Gpu& gpu, const void* room, const Probe& probe, int output,
                        long long element) {
  const char* const bounds = static_cast<const char*>(room) + bounds_offset(probe, output);
  const Format format = probe.arrays[probe.out[output]].format;
  return {number_on(gpu, bounds, format, 2 * element),
          number_on(gpu, bounds, format, 2 * element + 1)};
}

Verification wrong_at(
    const Gpu& gpu, const Filler& filler, const CheckCase& where, Word finding,
    const LoadedPlan& plan, const Call& call,
    const std::function<Allowed(const Probe&, int output, long long element)>& allowed) {
  const Fault fault = fault_of(finding);
  const long long element = element_of(finding);
  Verification found{TrialStatus::wrong_output,
                     fmt::format("{} at element {} of {} ({})", name_of(fault), element,
                                 where.formula.n, where.name)};
  found.is_wrong_from_the_start = fault == Fault::wrong_result && element == 0;
  if (fault != Fault::wrong_result && fault != Fault::unwritten) return found;
  filler.fill(call);
  plan.enqueue(call);
  const Probe probe = filler.probe_of(call);
  found.detail += wrong_value(gpu, probe, where, element,
                              [&](int output) { return allowed(probe, output, element); });
  return found;
}

}  // namespace vectune
