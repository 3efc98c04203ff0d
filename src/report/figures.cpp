#include "src/report/figures.hpp"

#include <fmt/format.h>

#include "tuner/measure/method.hpp"

namespace vectune {

double gbps(const Op& op, const Problem& problem, double time_us) {
  return static_cast<double>(timed_bytes(op, problem)) / time_us / 1000;
}

double gflops(const Op& op, const Problem& problem, double time_us) {
  return static_cast<double>(op.flops(problem)) / time_us / 1000;
}

bool is_miscounted(const Op& op, const Problem& problem, const Device& device, double time_us) {
  constexpr double margin = 1.02;
  const double peak = dram_peak_gbps(device);
  if (op.is_general || peak <= 0 || device.l2_bytes == 0) return false;
  // Writes may still lie in L2 when the time ends. What stays there from call to call is neither
  // read nor written, and a fed call's neighbours gain as much again.
  const CacheFacts& facts = facts_of(problem.workload.cache);
  std::uint64_t written = 0;
  for (const Array& array : op.arrays(problem)) written += array.is_written() ? array.bytes() : 0;
  const std::uint64_t spared = facts.is_fed    ? 4 * device.l2_bytes
                               : facts.repeats ? 2 * device.l2_bytes
                                               : std::min<std::uint64_t>(written, device.l2_bytes);
  const std::uint64_t bytes = timed_bytes(op, problem);
  return bytes > spared && static_cast<double>(bytes - spared) / time_us / 1000 > margin * peak;
}

PeakShare peak_share(const Op& op, const Problem& problem, const Device& device, double time_us) {
  const double peak = dram_peak_gbps(device);
  if (peak <= 0) return {};
  if (is_miscounted(op, problem, device, time_us)) return {.is_miscounted = true};
  return {gbps(op, problem, time_us) / peak};
}

std::string to_string(const PeakShare& of_peak) {
  if (of_peak.is_miscounted) return "miscounted";
  return (of_peak.is_from_l2() ? "(L2) " : "") + format_share(of_peak.share);
}

std::string l2_note(const Op& op) {
  return std::string("(L2): faster than DRAM can be, so the data comes from the L2 cache") +
         (op.is_general ? ".\n" : ", or the kernel touches less than the job's lengths.\n");
}

std::string shape_heading(const Op& op) {
  return (op.axes.size() == 1 ? "size" : join(op.axes, " x ")) + '>';
}

unsigned grid_for(const Op& op, const Standing& standing, const GpuModel& gpu,
                  const Problem& problem) {
  if (!op.completed(standing.config)) return 0;
  const Plan plan = op.plan(problem, standing.config, gpu.sm_count);
  if (plan.launches.empty()) return 0;
  const auto [x, y, z] = plan.launches[plan.main].grid_on(standing.blocks_per_sm * gpu.sm_count);
  return x * y * z;
}

bool is_tie(const Standing& standing) { return standing.ratio.covers(1); }

std::size_t count_ties(const Race& verdict) {
  return std::count_if(verdict.standings.begin() + 1, verdict.standings.end(), is_tie);
}

std::string describe_all_rounders(const Op& op, const Workload& workload) {
  const std::string with_state = describe(op.title, workload);
  return "All-rounders of " + with_state.substr(0, with_state.rfind(' '));
}

std::string format_share(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

std::string format_time(const Estimate& time_us, std::string_view plus_minus) {
  const int decimals = time_us.value < 10 ? 3 : 2;
  return fmt::format("{:.{}f} {} {:.{}f}", time_us.value, decimals, plus_minus,
                     time_us.half_width(), decimals);
}

std::string format_ratio(const Estimate& ratio, std::string_view plus_minus) {
  return fmt::format("{:+.2f}% {} {:.2f}", 100 * (ratio.value - 1), plus_minus,
                     100 * ratio.half_width());
}

std::string format_error(const Race& verdict) {
  const auto text = [](const Accuracy& error) {
    return fmt::format("{:.2e} rms, {:.2e} at worst", error.rms, error.worst);
  };
  if (!verdict.accuracy) return {};
  return text(*verdict.accuracy) + (verdict.precise_accuracy
                                        ? "; without --fast-math " + text(*verdict.precise_accuracy)
                                        : "");
}

std::string brief(const Config& config, const Config& usual) {
  Config changes = config;
  std::erase_if(changes.settings, [&](const Setting& setting) {
    const Value* value = usual.find(setting.name);
    return value != nullptr && *value == setting.value;
  });
  return changes.settings.empty() ? "default" : to_string(changes);
}

}  // namespace vectune
