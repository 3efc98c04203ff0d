#include "src/export/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

std::string describe_run(const Winner& winner) {
  const Run& run = winner.verdict.run;
  return fmt::format("  {} results of {}, driver {}, {}",
                     winner.origin == Origin::shipped ? "vectune's shipped" : "your",
                     run.date.substr(0, 10), run.device.driver, run.compiler);
}

std::vector<std::string> provenance_of(const Kernels& kernels, const std::vector<Choice>& choices) {
  const Result& first = choices.front().winner->verdict;
  std::vector<std::string> lines = {
      fmt::format("Tuned with a {} cache on {}:", name_of(first.race.problem.workload.cache),
                  describe(first.run.device.model))};
  Table table({"size>", "time (us, 99%)>", "GB/s>", "config, as it differs from the default"});
  for (const Choice& choice : choices) {
    const std::string run = describe_run(*choice.winner);
    if (std::count(lines.begin(), lines.end(), run) == 0) lines.push_back(run);
    const Problem& problem = choice.winner->verdict.race.problem;
    const Estimate& time = choice.standing->time_us;
    const bool stale = choice.winner->stale;
    std::string config =
        brief(choice.standing->config, kernels.rules(problem.workload).default_config());
    if (choice.cost() != 0)
      config += fmt::format(" ({} against the winner)", format_ratio(choice.standing->ratio, "+-"));
    table.add({format_size(problem.n), stale ? "stale" : format_time(time, "+-"),
               stale ? "-" : fmt::format("{:.0f}", gbps(problem, time.value)), config});
  }
  lines.emplace_back();
  for (const std::string& row : table.lines()) lines.push_back("  " + row);
  if (const Race& largest = choices.back().winner->verdict.race;
      largest.accuracy && largest.problem.workload.op != "add" && !choices.back().winner->stale) {
    lines.push_back("  Error against f64, as shares of the results' rms: " + format_error(largest));
  }
  return lines;
}

/// The same way to sum rows for every K, with the default config.
std::vector<Dispatch> untuned_rows(const Kernels& kernels, const Dispatch& like) {
  std::vector<Dispatch> all;
  RowSum how = like.op.row_sum;
  for (how.rows = 1; how.rows <= RowSum::max_rows; ++how.rows) {
    const Op op = sum_rows_op(how);
    all.push_back({op,
                   {op.key, like.workload.dtype, like.workload.cache},
                   {{kernels.rules(like.op).default_config()}}});
  }
  return all;
}

}  // namespace

Dispatch dispatch_by_size(const Kernels& kernels, const Op& op,
                          const std::vector<Choice>& choices) {
  const Workload& workload = choices.front().winner->verdict.race.problem.workload;
  Dispatch dispatch{op, workload, {}, provenance_of(kernels, choices)};
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const auto& [run, race] = choices[i].winner->verdict;
    // A built-in op has another kernel for rows that a config cannot take, so any size will do.
    const Problem problem = op.own ? race.problem : Problem{workload, max_size};
    const auto config =
        kernels.revived(choices[i].standing->config, {problem, run.device.model.arch});
    if (!config) {
      throw Error(ErrorKind::no_result,
                  fmt::format("today's kernels cannot build the stored config of {}: tune it again",
                              describe(race.problem)));
    }
    if (i > 0 && dispatch.ranges.back().config == *config) continue;
    if (i > 0)
      dispatch.ranges.back().last_n = last_size_served(*choices[i - 1].winner, *choices[i].winner);
    dispatch.ranges.push_back({*config});
  }
  return dispatch;
}

Dispatch dispatch_given(const Op& op, const Workload& workload, const Config& config) {
  return {op,
          workload,
          {{config}},
          {"This config was given by hand. No measurement stands behind it:",
           "  " + to_string(config)}};
}

std::vector<std::string> Function::provenance() const {
  if (dispatches.size() == 1) return dispatches.front().provenance;
  std::vector<std::string> lines;
  std::vector<std::string> untuned;
  for (auto first = dispatches.begin(), next = first; first != dispatches.end(); first = next) {
    next = std::find_if(first, dispatches.end(),
                        [&](const Dispatch& each) { return each.provenance != first->provenance; });
    const std::string rows = next - first == 1 ? std::to_string(first->op.row_sum.rows)
                                               : fmt::format("{} to {}", first->op.row_sum.rows,
                                                             (next - 1)->op.row_sum.rows);
    if (first->provenance.empty()) {
      untuned.push_back(rows);
      continue;
    }
    if (!lines.empty()) lines.emplace_back();
    lines.push_back(fmt::format("k = {}. {}", rows, first->provenance.front()));
    lines.insert(lines.end(), first->provenance.begin() + 1, first->provenance.end());
  }
  if (!untuned.empty())
    lines.insert(lines.end(),
                 {"", "k = " + join(untuned, ", ") + ": untuned, with the default config."});
  return lines;
}

std::vector<Function> functions_of(const Kernels& kernels,
                                   const std::vector<Dispatch>& dispatches) {
  std::vector<Function> functions;
  for (const Dispatch& dispatch : dispatches) {
    if (dispatch.op.kind != Op::Kind::sum_rows) {
      functions.push_back({function_name(dispatch.workload), {dispatch}});
      continue;
    }
    if (functions.empty() || functions.back().dtype() != dispatch.workload.dtype) {
      functions.push_back({function_name(dispatch.workload), untuned_rows(kernels, dispatch)});
    }
    functions.back().dispatches[dispatch.op.row_sum.rows - 1] = dispatch;
  }
  return functions;
}

}  // namespace vectune
