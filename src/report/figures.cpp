#include "src/report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/plan.hpp"
#include "tuner/op/work.hpp"

namespace vectune {

double gbps(const Problem& problem, double time_us) {
  return static_cast<double>(bytes_moved(problem)) / time_us / 1000;
}

double gflops(const Problem& problem, double time_us) {
  return static_cast<double>(flops(problem)) / time_us / 1000;
}

unsigned grid_for(const Standing& standing, const GpuModel& gpu, const Problem& problem) {
  const Op& op = op_of(problem.workload);
  if (op.own) {
    const Plan plan = make_plan(problem, standing.config);
    return plan.objection.empty() ? plan.fixed.grid[0] * plan.fixed.grid[1] * plan.fixed.grid[2]
                                  : 0;
  }
  const Step step = steps_of(op, standing.config)[main_step(op, standing.config)];
  return grid_blocks(step.shape, problem.n * element_bytes(problem.workload.dtype),
                     standing.blocks_per_sm * gpu.sm_count);
}

bool is_tie(const Standing& standing) { return standing.ratio.covers(1); }

std::size_t count_ties(const Race& verdict) {
  return std::count_if(verdict.standings.begin() + 1, verdict.standings.end(), is_tie);
}

const Standing* find_standing(const Race& race, const Config& config) {
  for (const Standing& standing : race.standings) {
    if (standing.config == config) return &standing;
  }
  return nullptr;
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

std::string sizes_word(const std::vector<std::uint64_t>& sizes) {
  std::vector<std::string> texts;
  texts.reserve(sizes.size());
  for (const std::uint64_t n : sizes) texts.push_back(format_size(n));
  // "64,128" might be one number.
  const bool has_digit_group = std::any_of(texts.begin() + 1, texts.end(), [](const auto& text) {
    return text.size() == 3 && parse_integer(text);
  });
  return has_digit_group ? "'" + join(texts, ", ") + "'" : join(texts, ",");
}

}  // namespace vectune
