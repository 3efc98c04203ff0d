#include "src/bench/report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "src/bench/advice.hpp"
#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

using Role = Runner::Role;

struct Analysis {
  const Benchmark* benchmark = nullptr;
  Scores scores;
  Diagnosis diagnosis;
};

std::string rate_text(double rate) { return fmt::format("{:.{}f}", rate, rate < 10 ? 2 : 0); }

std::string ratio_text(const Estimate& ratio) {
  return fmt::format("{:.3f} ± {:.3f}", ratio.value, ratio.half_width());
}

std::string config_text(const Runner& runner, const Config& usual) {
  if (has_role(runner, Role::copy)) return "as many bytes, device to device";
  return has_role(runner, Role::user) ? to_string(runner.config) : brief(runner.config, usual);
}

std::string runners_table(const Analysis& analysis, const Config& usual) {
  constexpr std::array outcomes = {"best", "faster", "slower", "cannot tell"};
  const auto& [benchmark, scores, diagnosis] = analysis;
  const Op& op = *benchmark->op;
  const Problem& problem = benchmark->problem;
  Table table({"runner", "time (µs)>", "GB/s>", "GFLOP/s>", "of DRAM peak>", "of ceiling>",
               "over the best>", "", "config, as it differs from the default"});
  bool from_l2 = false;
  for (const Score& score : scores.all) {
    const Runner& runner = *score.runner;
    const double time_us = score.time_us.value;
    const bool computes = op.flops(problem) > 0 && !has_role(runner, Role::copy);
    const PeakShare of_peak = peak_share(*benchmark, score);
    table.add({join(role_names(runner), ", "), format_time(score.time_us),
               rate_text(gbps(op, problem, time_us)),
               computes ? rate_text(gflops(op, problem, time_us)) : "-", to_string(of_peak),
               format_share(share_of_ceiling(diagnosis, score)),
               score.outcome == Showing::best ? "" : ratio_text(score.ratio),
               outcomes[static_cast<int>(score.outcome)], config_text(runner, usual)});
    from_l2 |= of_peak.is_from_l2();
  }
  return table.text() + (from_l2 ? l2_note(op) : "");
}

/// A detail keeps its lines, since it may be a compiler's.
std::string failures_text(const Benchmark& benchmark, const Config& usual) {
  std::string text;
  for (const Runner& runner : benchmark.runners) {
    if (runner.trial.status == TrialStatus::ok) continue;
    text += fmt::format("{} ({}) failed: {}\n", join(role_names(runner), ", "),
                        config_text(runner, usual), name_of(runner.trial.status));
    for (const std::string& line : split(runner.trial.detail, '\n')) {
      if (!line.empty()) text += "  " + one_line(line) + '\n';
    }
  }
  return text;
}

/// Of times from different races, whose errors are independent.
Estimate unpaired_ratio(const Estimate& time, const Estimate& base) {
  const double ratio = time.value / base.value;
  const double error =
      ratio * std::hypot(time.half_width() / time.value, base.half_width() / base.value);
  return {ratio, ratio - error, ratio + error};
}

std::string dtypes_table(const std::vector<Analysis>& group) {
  const Analysis& first = group.front();
  const Problem& shared = first.benchmark->problem;
  const std::string over = "over " + name_of(shared.workload.dtype) + ">";
  std::vector<std::string> headings = {"dtype", "limit", "GB/s>", "best (µs)>", over};
  if (std::ranges::any_of(group, [](const Analysis& each) { return each.scores.of(Role::user); }))
    append(headings, {"user (µs)>", over});
  Table table(headings);
  for (const Analysis& each : group) {
    const Problem& problem = each.benchmark->problem;
    std::vector<std::string> row = {
        name_of(problem.workload.dtype), name_of(each.diagnosis.limit),
        rate_text(gbps(*each.benchmark->op, problem, each.scores.best()->time_us.value))};
    const auto add = [&](const Score* score, const Score* base) {
      if (score == nullptr) return;
      row.push_back(format_time(score->time_us));
      row.push_back(base == nullptr || base == score
                        ? "-"
                        : ratio_text(unpaired_ratio(score->time_us, base->time_us)));
    };
    add(each.scores.best(), first.scores.best());
    add(each.scores.of(Role::user), first.scores.of(Role::user));
    table.add(row);
  }
  return fmt::format("Dtypes of {}, {}, at {}, each from a race of its own\n{}",
                     one_line(first.benchmark->op->title), name_of(shared.workload.cache),
                     format_shape(shared), table.text());
}

void add_to_its_group(std::vector<std::vector<Analysis>>& groups, const Analysis& analysis) {
  const auto found = std::ranges::find_if(groups, [&](const std::vector<Analysis>& group) {
    Problem other = group.front().benchmark->problem;
    other.workload.dtype = analysis.benchmark->problem.workload.dtype;
    return other == analysis.benchmark->problem;
  });
  (found == groups.end() ? groups.emplace_back() : *found).push_back(analysis);
}

}  // namespace

std::string bench_text(std::span<const Benchmark> benchmarks) {
  std::vector<std::string> sections;
  std::vector<std::vector<Analysis>> groups;  // Each differs only in its dtypes.
  for (const Benchmark& benchmark : benchmarks) {
    const Config& usual = benchmark.op->default_config();
    std::string& text = sections.emplace_back(fmt::format(
        "{} on {}, with 99% intervals\n", describe(benchmark.op->title, benchmark.problem),
        describe(benchmark.device.model)));
    const Scores scores = scores_of(benchmark);
    if (scores.all.empty()) {
      text += failures_text(benchmark, usual);
      continue;
    }
    const Analysis analysis{&benchmark, scores, diagnose(benchmark, scores)};
    text += runners_table(analysis, usual) + failures_text(benchmark, usual) + '\n' +
            limit_text(benchmark, *scores.best(), analysis.diagnosis) +
            causes_text(benchmark, scores, analysis.diagnosis) + steadiness_text(benchmark, scores);
    add_to_its_group(groups, analysis);
  }
  for (const std::vector<Analysis>& group : groups) {
    if (group.size() > 1) sections.push_back(dtypes_table(group));
  }
  return join(sections, "\n");
}

}  // namespace vectune
