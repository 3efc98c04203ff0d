#include "src/export/dispatches.hpp"

#include <fmt/format.h>

#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

std::string describe_run(const Winner& winner) {
  const Run& run = winner.verdict.run;
  return fmt::format("  {} results of {}, driver {}, {}",
                     winner.origin == Origin::shipped ? "vectune's shipped" : "your",
                     run.date.substr(0, 10), run.device.driver, run.compiler);
}

std::vector<std::string> provenance_of(const Op& op, const std::vector<Choice>& choices) {
  const Result& first = choices.front().winner->verdict;
  const auto is_all_rounder = [](const Choice& choice) { return !choice.winner->states.empty(); };
  const bool has_all_rounder = std::ranges::any_of(choices, is_all_rounder);
  std::vector<std::string> lines = {fmt::format(
      "Tuned {} on {}:",
      has_all_rounder ? "for any neighbours" : facts_of(first.race.problem.workload.cache).phrase,
      describe(first.run.device.model))};
  Table table({shape_heading(op), has_all_rounder ? "cold (us, 99%)>" : "time (us, 99%)>", "GB/s>",
               "config, as it differs from the default"});
  for (const Choice& choice : choices) {
    add_once(lines, describe_run(*choice.winner));
    const Problem& problem = choice.winner->problem();
    const Estimate& time = choice.standing->time_us;
    const bool stale = choice.winner->stale;
    std::string config = brief(choice.standing->config, op.default_config());
    if (has_all_rounder && !is_all_rounder(choice)) config += " (tuned cold only)";
    if (choice.cost() != 0)
      config += fmt::format(" ({} against the winner)", format_ratio(choice.standing->ratio, "+-"));
    if (const std::string losses = losses_of(choice, op.default_config()); !losses.empty())
      config += " (" + losses + ")";
    table.add({format_shape(problem), stale ? "stale" : format_time(time, "+-"),
               stale ? "-" : fmt::format("{:.0f}", gbps(op, problem, time.value)), config});
  }
  lines.emplace_back();
  for (const std::string& row : table.lines()) lines.push_back("  " + row);
  if (const Race& largest = choices.back().winner->verdict.race;
      largest.accuracy && !op.is_correctly_rounded && !choices.back().winner->stale) {
    lines.push_back("  Error against f64, as shares of the results' rms: " + format_error(largest));
  }
  return lines;
}

/// What the table of choices does not show.
std::vector<std::string> exceptions_of(const Op& op, const Lineup& lineup) {
  std::vector<std::string> lines;
  for (const auto& [range, choice, is_fallback] : lineup.slots()) {
    const std::string config = brief(range.config, op.default_config());
    if (range.is_exact) {
      lines.push_back(fmt::format("  Only at exactly {}, since it has failed elsewhere: {}",
                                  format_shape(range.tuned), config));
    }
    if (is_fallback) lines.push_back("  Where no config above may run: " + config);
  }
  return lines;
}

}  // namespace

Dispatch dispatch_by_shape(const Op& op, const std::vector<Choice>& choices, const Lineup& lineup) {
  const Workload& workload = choices.front().winner->problem().workload;
  for (const Choice& choice : choices) {
    const auto& [run, race] = choice.winner->verdict;
    const Problem problem = problem_at(workload, op.hardest_shape(race.problem.extents()));
    if (op.revived(choice.standing->config, {problem, run.device.model.arch})) continue;
    throw Error(ErrorKind::no_result,
                fmt::format("today's kernels cannot build the stored config of {}: tune it again",
                            describe(op.title, race.problem)));
  }
  if (lineup.slots().empty()) {
    throw Error(ErrorKind::no_result, "every tuned config of " + describe(op.title, workload) +
                                          " has failed: tune it again with --force");
  }
  Dispatch dispatch{op.shared_from_this(), workload, mapped(lineup.slots(), &Lineup::Slot::range),
                    provenance_of(op, choices)};
  append(dispatch.provenance, exceptions_of(op, lineup));
  for (const Choice& choice : choices) {
    const auto& winner = *choice.winner;
    merge_compilers(dispatch.compilers,
                    {{winner.gpu().arch, winner.stale ? "" : winner.verdict.run.compiler}});
  }
  return dispatch;
}

Dispatch dispatch_given(const Op& op, const Workload& workload, const Config& config,
                        const std::optional<Extents>& shape) {
  Dispatch::Range range{config};
  if (op.fits_width && shape) {
    range = {.config = config,
             .last = Extents(shape->size(), Dispatch::Range::unbounded),
             .tuned = *shape,
             .is_one_width = true};
    range.last.back() = shape->back();
  }
  return {op.shared_from_this(),
          workload,
          {range},
          {"This config was given by hand. No measurement stands behind it:",
           "  " + to_string(config)}};
}

Dispatch dispatch_by_model(const std::vector<GpuModel>& models, const std::vector<Dispatch>& each) {
  const Dispatch& first = each.front();
  Dispatch all{.op = first.op, .workload = first.workload, .models = models};
  const auto add_ranges = [&](const Dispatch& dispatch, int model) {
    for (const Dispatch::Range& range : dispatch.ranges)
      all.ranges.emplace_back(range).model = model;
  };
  for (std::size_t i = 0; i < each.size(); ++i) {
    add_ranges(each[i], static_cast<int>(i) + 1);
    append(all.provenance, each[i].provenance);
    all.provenance.emplace_back();
    merge_compilers(all.compilers, each[i].compilers);
  }
  if (!first.op->is_general) {
    // The job may rule a newer architecture's configs out on an older one.
    const auto oldest = std::ranges::min_element(models, {}, &GpuModel::arch);
    // A call that a known model's ranges refuse must not fall through to these.
    add_ranges(each[oldest - models.begin()], Dispatch::Range::other_models);
    all.provenance.push_back(
        fmt::format("Any other GPU runs the configs of the first sm_{}.", oldest->arch));
  } else {
    all.ranges.push_back({first.op->default_config()});
    all.provenance.emplace_back("Any other GPU runs the default config.");
  }
  return all;
}

std::vector<Function> functions_of(const std::vector<OpPtr>& variants,
                                   const std::vector<Dispatch>& dispatches) {
  std::vector<Function> functions;
  for (const Dispatch& dispatch : dispatches) {
    const Workload& workload = dispatch.workload;
    const auto untuned = [&](const OpPtr& op) {
      return Dispatch{
          op, {op->key, workload.dtype, workload.cache}, {{dispatch.op->default_config()}}};
    };
    if (functions.empty() || functions.back().dtype() != workload.dtype)
      functions.push_back({dispatch.op->function_name(workload.dtype), mapped(variants, untuned)});
    functions.back().dispatches.at(index_in(variants, workload.op, &Op::key)) = dispatch;
  }
  return functions;
}

}  // namespace vectune
