#include "src/export/choice.hpp"

#include <fmt/format.h>

#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

void require_current(const Op& op, const Winner& winner) {
  if (winner.is_current()) return;
  const char* fault = winner.failed  ? "one that has since failed"
                      : winner.stale ? "stale"
                                     : "a shipped one";
  throw Error(ErrorKind::no_result,
              fmt::format("--strict: the result for {} is {}. Tune it on this GPU model",
                          describe(op.title, winner.problem()), fault));
}

/// `rank` counts from 1, as `query --top` does.
Choice finalist_at(const Op& op, const Winner& winner, std::size_t rank) {
  const Race& verdict = winner.verdict.race;
  if (rank > verdict.standings.size()) {
    throw bad_input(fmt::format("--rank {} is past the {} finalists of {}: see query --top", rank,
                                verdict.standings.size(), describe(op.title, verdict.problem)));
  }
  return {&winner, &verdict.standings[rank - 1]};
}

/// Chooses among one GPU's results at a time.
struct Chooser {
  /// The best finalist that the GPU can run as it was timed, or failing that the winner.
  Choice finalist_for(const Op& op, const Winner& winner, const BoardGpu& gpu) const {
    const Race& verdict = winner.verdict.race;
    for (std::size_t rank = 1; rank <= verdict.standings.size(); ++rank) {
      const Choice choice = finalist_at(op, winner, rank);
      const auto config = op.revived(choice.standing->config, {verdict.problem, gpu.arch});
      if (!config || board_objection(op, verdict.problem.workload, *config, gpu)) continue;
      if (rank > 1) {
        from.warn(fmt::format(
            "this is finalist {}, the best that the board's {} can run as it was timed. --rank "
            "picks another",
            rank, gpu.name));
      }
      return choice;
    }
    return finalist_at(op, winner, 1);
  }

  Choice choose_one(const Op& op, const std::vector<Winner>& winners, const Extents& asked) const {
    const Winner& nearest = winners[nearest_winner(winners, asked)];
    if (request.rank > 0) return finalist_at(op, nearest, request.rank);
    if (request.format == "gpumode")
      return finalist_for(op, nearest, target ? *target : board_gpu_of(nearest.gpu()));
    return answer_for(results, from.job, winners, asked).choice;
  }

  std::vector<Choice> choose(const Op& op, const std::vector<Winner>& winners) const {
    if (shape) return {choose_one(op, winners, *shape)};
    return request.tolerance ? choose_fewest(winners, tolerance) : choose_winners(winners);
  }

  Dispatch general_dispatch(const Op& op, const Problem& problem) const {
    const std::string warning = general_kernel_warning(op, problem);
    if (request.strict || request.rank > 0) throw Error(ErrorKind::no_result, warning);
    from.warn(warning);
    return {op.shared_from_this(),
            problem.workload,
            {{op.default_config()}},
            {"It has only general kernels. No measurement stands behind them."}};
  }

  GpuModel gpu_named(const std::optional<std::string>& pattern) const {
    if (!target || pattern) return results.choose_gpu(pattern);
    const auto alike = filtered(results.catalog().gpus(),
                                [&](const GpuModel& gpu) { return is_kind_of(gpu, *target); });
    return alike.size() == 1 ? alike.front() : results.choose_gpu(pattern);
  }

  Chosen on(const GpuModel& gpu) const {
    Chosen chosen{.tuned_on = gpu};
    for (const Workload& workload : results.workloads(from.job, {gpu})) {
      const Op& op = from.job.op(workload);
      // The board times a cold call.
      const std::vector<Winner> winners = request.format == "gpumode"
                                              ? results.winners(&op, gpu, workload)
                                              : results.answers(from.job, gpu, workload);
      if (winners.empty()) throw results.missing({gpu}, from.job, workload);
      if (shape && op.fits_width &&
          answer_for(results, from.job, winners, *shape).gets_general_kernel) {
        chosen.dispatches.push_back(general_dispatch(op, problem_at(workload, *shape)));
        continue;
      }
      const std::vector<Choice> choices = choose(op, winners);
      for (const Choice& choice : choices) {
        const Winner& winner = *choice.winner;
        if (request.strict) require_current(op, winner);
        std::ranges::for_each(doubts_about(op, winner, shape.value_or(winner.shape())), from.warn);
      }
      const Lineup lineup(results, from.job, winners, choices, shape.has_value());
      std::ranges::for_each(lineup.warnings(), from.warn);
      chosen.dispatches.push_back(dispatch_by_shape(op, choices, lineup));
      if (shape) chosen.standing = *choices.front().standing;
    }
    return chosen;
  }

  const ExportSources& from;
  const ExportRequest& request;
  std::optional<Extents> shape;
  std::optional<BoardGpu> target;
  double tolerance = parse_tolerance(request.tolerance.value_or("0%"));
  Results results = from.open_results();
};

Chosen on_several(const Chooser& chooser) {
  std::vector<GpuModel> models;
  std::vector<Workload> workloads;
  std::map<Workload, std::vector<Dispatch>> dispatches;
  for (const std::string& name : chooser.request.gpus) {
    const GpuModel gpu = chooser.gpu_named(name);
    for (const Dispatch& dispatch : chooser.on(gpu).dispatches) {
      add_once(workloads, dispatch.workload);
      dispatches[dispatch.workload].push_back(dispatch);
    }
    if (contains(models, gpu)) throw bad_input("--gpu names " + describe(gpu) + " twice");
    models.push_back(gpu);
  }
  return {mapped(workloads, [&](const Workload& workload) {
    if (dispatches[workload].size() == models.size())
      return dispatch_by_model(models, dispatches[workload]);
    const Variant& variant = *chooser.from.job.op(workload).variant;
    throw bad_input(
        fmt::format("the GPUs are tuned for different {}: name those that all have with {}",
                    capitalized(variant.parameter), variant.flag));
  })};
}

}  // namespace

// A header falls back on GPUs that lack a feature, so any config of the newest may be exported.
Chosen from_config(const Job& job, const std::string& text, const std::optional<Extents>& shape) {
  Chosen chosen;
  for (const Workload& workload : job.workloads()) {
    const Op& op = job.op(workload);
    const Config config = op.rules().parse(text);
    if (op.fits_width && !shape && config != op.default_config()) {
      throw bad_input("a config of " + op.noun + " is built for one width: give a shape with -n");
    }
    const Extents hardest = op.fits_width && shape ? *shape : largest_shape(op.axes.size());
    const auto objection =
        op.rules().objection(config, {problem_at(workload, hardest), newest_arch});
    // Unless a variant was named, a config is for each that it suits.
    if (objection && job.has_any_variant() && op.variant->value > 1) continue;
    if (objection)
      throw bad_input(
          fmt::format("this config cannot run {}: {}", describe(op.title, workload), *objection));
    chosen.dispatches.push_back(dispatch_given(op, workload, config, shape));
  }
  return chosen;
}

Chosen from_results(const ExportSources& from, const ExportRequest& request,
                    const std::optional<Extents>& shape, const std::optional<BoardGpu>& target) {
  if (request.rank > 0 && !shape)
    throw bad_input("--rank is among one size's finalists: give -n too");
  const Chooser chooser{from, request, shape, target};
  if (request.gpus.size() > 1) return on_several(chooser);
  return chooser.on(
      chooser.gpu_named(request.gpus.empty() ? std::nullopt : std::optional(request.gpus.front())));
}

}  // namespace vectune
