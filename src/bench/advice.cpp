#include "src/bench/advice.hpp"

#include <fmt/format.h>

#include "src/report/figures.hpp"

namespace vectune {
namespace {

using Role = Runner::Role;

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<9} {}\n", label, one_line(text));
}

std::string ceiling_sentence(const Diagnosis& found) {
  if (found.limit == Limit::neighbours)
    return "none: it measures DRAM, and here the neighbours are timed too";
  if (!found.ceiling_us)
    return found.uses_l2 ? "none: it measures DRAM, and here L2 serves the data"
                         : "none: it measures DRAM, and this size is too small for that";
  if (!found.read_pass_us || !found.write_pass_us)
    return fmt::format("{:.2f} µs, to only {}", *found.ceiling_us,
                       found.read_pass_us ? "read" : "write");
  return fmt::format("{:.2f} µs: {:.2f} to only read + {:.2f} to only write - {:.2f} for a launch",
                     *found.ceiling_us, *found.read_pass_us, *found.write_pass_us, found.empty_us);
}

std::string evidence(const Benchmark& benchmark, double best_us, const Diagnosis& found) {
  const auto bytes = static_cast<double>(benchmark.op->bytes_moved(benchmark.problem));
  switch (found.limit) {
    case Limit::launch:
      return fmt::format("an empty kernel takes {:.2f} µs, {:.0f}% of the best time{}",
                         found.empty_us, 100 * found.empty_us / best_us,
                         found.launches > 1 ? ", and a call has more than one step" : "");
    case Limit::l2:
      return fmt::format("the {:.0f} MiB cache keeps the data from one launch to the next",
                         static_cast<double>(benchmark.device.l2_bytes) / (1 << 20));
    case Limit::neighbours:
      return fmt::format(
          "with an empty kernel between them, they take {:.2f} µs, {:.0f}% of the best chain",
          found.empty_us, 100 * found.empty_us / best_us);
    case Limit::dram:
      return fmt::format("the time goes to moving {:.1f} MB", bytes / 1e6);
    default:
      return fmt::format("the best takes {:.1f} times the {:.2f} µs of only moving its bytes",
                         best_us / found.moving_us, found.moving_us);
  }
}

std::string remedy(const Op& op, const Workload& workload, Limit limit) {
  switch (limit) {
    case Limit::launch:
      return !facts_of(workload.cache).repeats
                 ? "fewer launches: fuse neighbouring ops, batch arrays, or use a CUDA graph"
                 : "fewer launches: fuse neighbouring ops, or batch arrays";
    case Limit::l2:
    case Limit::dram:
      return element_bytes(workload.dtype) > 2
                 ? "fewer bytes: fuse neighbouring ops, or use a narrower dtype"
                 : "fewer bytes: fuse neighbouring ops";
    case Limit::neighbours:
      return "fuse it with its producer or its consumer";
    case Limit::arithmetic:
      if (workload.dtype == Dtype::f64) return "f32 in place of f64, or a cheaper formula";
      return op.formula.has_approximations() && !op.precise
                 ? "--fast-math, if its error will do, or a cheaper formula"
                 : "a cheaper formula";
    default:
      return "look at its access pattern, atomics and arithmetic; vectune inspect reads the code";
  }
}

/// For those who compare the GFLOP/s with the card's.
std::string intensity_line(const Op& op, const Problem& problem, Limit limit) {
  if (op.flops(problem) == 0 || limit == Limit::arithmetic || limit == Limit::kernel) return {};
  return line("", fmt::format("At {:.2g} FLOPs a byte, the GFLOP/s only follow the GB/s.",
                              gflops(op, problem, 1) / gbps(op, problem, 1)));
}

std::string left_line(double best_us, const Diagnosis& found) {
  if (!found.ceiling_us) {
    return found.nothing_left
               ? line("left", "nothing to win over the best: it costs little more than launching")
               : "";
  }
  const double room = 100 * (1 - *found.ceiling_us / best_us);
  if (!found.nothing_left)
    return line("left", fmt::format("at most {:.0f}% of the best time, down to the ceiling", room));
  return line("left", "nothing to win over the best: " +
                          (room > 0 ? fmt::format("it is within {:.1f}% of the ceiling", room)
                                    : "it has reached the ceiling"));
}

/// Qualifies `left_line`. The passes and the empty kernel behind it are ordinary launches.
std::string overlap_line(const Benchmark& benchmark, const Diagnosis& found) {
  constexpr double notable_share = 0.02;  // Overlap saves about a launch, which long calls dwarf.
  const bool can_overlap =
      facts_of(benchmark.problem.workload.cache).repeats && benchmark.device.model.arch >= 90;
  const bool could_matter =
      found.ceiling_us ? found.empty_us >= notable_share * *found.ceiling_us : found.nothing_left;
  if (!can_overlap || !could_matter) return {};
  return line("", "That is for calls that do not overlap. Dependent launches can beat it.");
}

std::string findings_lines(std::vector<Finding> findings) {
  std::stable_partition(findings.begin(), findings.end(),
                        [](const Finding& each) { return each.kind == "debug_build"; });
  std::string text;
  for (const Finding& each : findings) text += line("cause", each.what) + line("  fix", each.fix);
  return text;
}

std::string export_command(const Benchmark& benchmark, const Runner& runner) {
  return fmt::format("vectune export{}{}{}{}", benchmark.op->flags,
                     flags_of(benchmark.problem.workload),
                     has_role(runner, Role::winner) ? "" : " --config " + to_string(runner.config),
                     benchmark.result_flags);
}

std::string slower_text(const Benchmark& benchmark, const Scores& scores, const Score& user) {
  const Score* winner = scores.of(Role::winner);
  const bool winner_will_do = winner != nullptr && winner->outcome != Showing::slower;
  const std::vector<Finding>& findings = user.runner->findings;
  return line("yours",
              user.ratio.value < 1.5
                  ? fmt::format("{:.1f}% slower than the best", 100 * user.ratio.value - 100)
                  : fmt::format("{:.1f} times as slow as the best", user.ratio.value)) +
         (findings.empty()
              ? line("cause", "none shows in its code; it may be the launch shape or cache hints")
              : findings_lines(findings)) +
         line("instead",
              export_command(benchmark, *(winner_will_do ? winner : scores.best())->runner));
}

std::string conditions_sentence(const Conditions& seen, const Device& device) {
  if (seen.highest_clock_mhz == 0) return "nothing: without NVML, clocks and processes are unknown";
  return fmt::format(
      "clock {}{} of {} MHz; {}; other processes: {}",
      seen.lowest_clock_mhz < seen.highest_clock_mhz ? fmt::format("{} to ", seen.lowest_clock_mhz)
                                                     : "",
      seen.highest_clock_mhz, device.sm_clock_mhz,
      seen.throttle_reasons.empty() ? "not throttled"
                                    : "throttled (" + join(seen.throttle_reasons, ", ") + ")",
      seen.other_processes);
}

std::string unsteady_lines(const Score& score) {
  const std::string name = join(role_names(*score.runner), ", ");
  std::string text;
  if (const auto& groups = score.steadiness.two_groups) {
    text += line(
        "unsteady",
        fmt::format("{}: two groups, {:.0f}% of samples at {:.2f} µs and {:.0f}% at {:.2f}{}", name,
                    100 * (1 - groups->slow_share), groups->fast_us, 100 * groups->slow_share,
                    groups->slow_us, groups->by_allocation ? ", each allocation in one" : ""));
  }
  if (const auto& drift = score.steadiness.drift) {
    text += line("unsteady", fmt::format("{}: drifts from {:.2f} to {:.2f} µs", name,
                                         drift->start_us, drift->end_us));
  }
  return text;
}

}  // namespace

std::string limit_text(const Benchmark& benchmark, const Score& best, const Diagnosis& diagnosis) {
  if (diagnosis.limit == Limit::miscount)
    return line("limit", std::string("not known, since ") + miscount_note);
  const double best_us = best.time_us.value;
  return line("ceiling", ceiling_sentence(diagnosis)) +
         line("limit", name_of(diagnosis.limit) + ": " + evidence(benchmark, best_us, diagnosis)) +
         intensity_line(*benchmark.op, benchmark.problem, diagnosis.limit) +
         left_line(best_us, diagnosis) + overlap_line(benchmark, diagnosis) +
         line("to gain", remedy(*benchmark.op, benchmark.problem.workload, diagnosis.limit));
}

std::string causes_text(const Benchmark& benchmark, const Scores& scores,
                        const Diagnosis& diagnosis) {
  const Score* user = scores.of(Role::user);
  if (user != nullptr && user->outcome == Showing::slower)
    return slower_text(benchmark, scores, *user);
  // The best has findings where it is the user's kernel, or a config of it.
  return (user != nullptr ? line("yours", "no other kernel here is measurably faster") : "") +
         (diagnosis.nothing_left ? "" : findings_lines(scores.best()->runner->findings));
}

std::string steadiness_text(const Benchmark& benchmark, const Scores& scores) {
  std::string text;
  for (const Score& score : scores.all) text += unsteady_lines(score);
  const Conditions seen = conditions_of(benchmark);
  const bool is_disturbed = seen.other_processes > 0 || !seen.throttle_reasons.empty();
  if (text.empty() && !is_disturbed) return {};
  return text + line("seen", conditions_sentence(seen, benchmark.device)) +
         line("", is_disturbed ? "Run again on an idle, cool GPU before you quote these times."
                               : "Trust the paired ratios over the times.");
}

}  // namespace vectune
