#include "src/cli/export_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/cli/console.hpp"
#include "src/cli/results.hpp"
#include "src/export/model_choice.hpp"
#include "src/report/figures.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

GpuModel only_gpu(const Results& results, const ExportFlags& flags,
                  const std::optional<BoardGpu>& target) {
  if (target && !flags.gpu) {
    std::vector<GpuModel> alike = results.catalog().gpus();
    std::erase_if(alike, [&](const GpuModel& gpu) { return !is_kind_of(gpu, *target); });
    if (alike.size() == 1) return alike.front();
  }
  return results.choose_gpu(flags.gpu);
}

void require_own_and_fresh(const Winner& winner) {
  if (!winner.stale && !winner.failed && winner.origin == Origin::local) return;
  const char* fault = winner.failed  ? "one that has since failed"
                      : winner.stale ? "stale"
                                     : "a shipped one";
  throw Error(ErrorKind::no_result,
              fmt::format("--strict: the result for {} is {}. Tune it on this GPU model",
                          describe(winner.verdict.race.problem), fault));
}

/// `rank` counts from 1, as `query --top` does.
Choice finalist_at(const Winner& winner, std::size_t rank) {
  const Race& verdict = winner.verdict.race;
  if (rank > verdict.standings.size()) {
    throw bad_input(fmt::format("--rank {} is past the {} finalists of {}: see query --top", rank,
                                verdict.standings.size(), describe(verdict.problem)));
  }
  return {&winner, &verdict.standings[rank - 1]};
}

/// The best finalist that the GPU can run as it was timed, or failing that the winner.
Choice finalist_for(const Kernels& kernels, const Winner& winner, const BoardGpu& target) {
  const Race& verdict = winner.verdict.race;
  for (std::size_t rank = 1; rank <= verdict.standings.size(); ++rank) {
    const Choice choice = finalist_at(winner, rank);
    const auto config = kernels.revived(choice.standing->config, {verdict.problem, target.arch});
    if (!config || board_objection(kernels, verdict.problem.workload, *config, target)) continue;
    if (rank > 1) {
      warn(fmt::format(
          "this is finalist {}, the best that the board's {} can run as it was timed. --rank "
          "picks another",
          rank, target.name));
    }
    return choice;
  }
  return finalist_at(winner, 1);
}

std::vector<Choice> choose(const Kernels& kernels, const std::vector<Winner>& winners,
                           const ExportFlags& flags, double tolerance,
                           const std::optional<BoardGpu>& target) {
  if (flags.rank > 0) return {finalist_at(winners.front(), flags.rank)};
  if (flags.format == "gpumode") {
    const GpuModel& tuned_on = winners.front().verdict.run.device.model;
    return {finalist_for(kernels, winners.front(), target ? *target : board_gpu_of(tuned_on))};
  }
  return flags.tolerance ? choose_fewest(winners, tolerance) : choose_winners(winners);
}

}  // namespace

// A header falls back on GPUs that lack a feature, so any config of the newest may be exported.
Export from_config(const Kernels& kernels, const Job& job, const std::string& text) {
  Export result;
  for (const Workload& workload : job.workloads()) {
    const SpaceRules& rules = kernels.rules(workload);
    const Config config = rules.parse(text);
    const auto objection = rules.objection(config, {{workload, max_size}, newest_arch});
    // Unless K was named, a config is for each K that it suits.
    if (objection && job.any_rows && job.op(workload).row_sum.rows > 1) continue;
    if (objection)
      throw bad_input(fmt::format("this config cannot run {}: {}", describe(workload), *objection));
    result.dispatches.push_back(dispatch_given(job.op(workload), workload, config));
  }
  return result;
}

Export from_results(const CommonFlags& common, const ExportFlags& flags, const Kernels& kernels,
                    const Job& job, std::optional<std::uint64_t> n,
                    const std::optional<BoardGpu>& target) {
  if (flags.rank > 0 && !n) throw bad_input("--rank is among one size's finalists: give -n too");
  const double tolerance = parse_tolerance(flags.tolerance.value_or("0%"));
  const Results results(common);
  const GpuModel gpu = only_gpu(results, flags, target);
  Export result{.tuned_on = gpu};
  for (const Workload& workload : results.workloads(job, {gpu})) {
    std::vector<Winner> winners = kernels.winners(results.catalog(), gpu, workload);
    if (winners.empty()) throw results.missing({gpu}, job.op(workload), workload);
    if (n) winners = {winners[nearest_winner(winners, *n)]};
    for (const Winner& winner : winners) {
      if (flags.strict) require_own_and_fresh(winner);
      warn_of_doubts(winner, n.value_or(winner.verdict.race.problem.n));
    }
    const std::vector<Choice> choices = choose(kernels, winners, flags, tolerance, target);
    result.dispatches.push_back(dispatch_by_size(kernels, job.op(workload), choices));
    if (n) result.standing = *choices.front().standing;
  }
  return result;
}

Export from_several_gpus(const CommonFlags& common, ExportFlags flags, const Kernels& kernels,
                         const Job& job, std::optional<std::uint64_t> n) {
  std::vector<GpuModel> models;
  std::vector<std::vector<Dispatch>> by_workload;
  flags.more_gpus.insert(flags.more_gpus.begin(), flags.gpu.value_or(""));
  for (const std::string& name : flags.more_gpus) {
    flags.gpu = name;
    const Export one = from_results(common, flags, kernels, job, n, {});
    if (std::ranges::count(models, one.tuned_on) > 0)
      throw bad_input("--gpu names " + describe(*one.tuned_on) + " twice");
    models.push_back(*one.tuned_on);
    for (const Dispatch& dispatch : one.dispatches) {
      const auto same = std::ranges::find_if(by_workload, [&](const std::vector<Dispatch>& each) {
        return each.front().workload == dispatch.workload;
      });
      (same != by_workload.end() ? *same : by_workload.emplace_back()).push_back(dispatch);
    }
  }
  Export all;
  for (const std::vector<Dispatch>& each : by_workload) {
    if (each.size() != models.size())
      throw bad_input("the GPUs are tuned for different K: name those that all have with --rows");
    all.dispatches.push_back(dispatch_by_model(kernels, models, each));
  }
  return all;
}

}  // namespace vectune
