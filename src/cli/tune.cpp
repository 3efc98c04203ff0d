#include <fmt/format.h>

#include "src/cli/places.hpp"
#include "src/cli/trouble.hpp"
#include "src/cli/workshop.hpp"
#include "src/report/json.hpp"
#include "src/report/tuning_report.hpp"
#include "src/session/fleet.hpp"

namespace vectune {
namespace {

constexpr double most_points_to_cover = 1e8;

void require_coverable(const Job& job) {
  const double points = job.ops.back()
                            ->rules()
                            .space({job.problems().back(), newest_arch}, job.edits)
                            .unconstrained_size();
  if (points > most_points_to_cover) {
    throw bad_input(
        fmt::format("--exhaustive takes at most {:.0e} configs, and this [space] has {:.1e}",
                    most_points_to_cover, points));
  }
}

void print_problems(const CommonFlags& common, const Job& job) {
  Json list = Json::array();
  std::string text;
  for (const Problem& problem : job.problems()) {
    list.push_back(to_json(job.op(problem.workload).title, problem));
    text += job.describe(problem) + '\n';
  }
  print(common.json ? json_document({{"problems", list}}) : text);
}

FleetConsole fleet_console(const CommonFlags& common, const Job& job, DeviceFlags device,
                           const TuningOptions& options) {
  const auto on_gpu = [&, device](int index, const std::function<int(TuningRun&)>& work) mutable {
    label_messages(fmt::format("GPU {}: ", index));
    device.index = index;
    return reporting_errors([&] {
      Workshop workshop(common, job, device);
      return work(workshop.tuning);
    });
  };
  return {on_gpu, [&](const auto& attempts) { return report_trouble(job, attempts, options); },
          print_error};
}

}  // namespace

int run_tune(const CommonFlags& common, const TuneFlags& flags) {
  TuningOptions options{.exhaustive = flags.exhaustive,
                        .force = flags.device.force,
                        .no_search = flags.no_search,
                        .seed = flags.device.seed,
                        .start = Clock::now()};
  const Templates templates = load_templates(common);
  const Job whole = make_job(flags.job, templates);
  options.all_rounders = !whole.names_cache;
  parse_duration(flags.device.timeout);
  require_configs(whole, newest_arch);
  warn_each(whole.ops.front()->warnings());
  if (whole.guesses > 0) {
    warn(
        fmt::format("the job still has {} marked GUESS. A wrong guess tunes another problem than "
                    "yours: check each, then delete its comment",
                    whole.guesses == 1 ? "a line" : fmt::format("{} lines", whole.guesses)));
  }
  if (flags.exhaustive) require_coverable(whole);
  const Job job = flags.shard ? whole.part(parse_shard(*flags.shard)) : whole;
  if (job.problems().empty()) warn("the job has fewer problems than shards, and none for this one");
  if (flags.dry_run) {
    print_problems(common, job);
    return 0;
  }
  const auto print_tuned = [&](const Results& results, const std::vector<Tuned>& tuned) {
    print(common.json ? tuning_json(results, job, tuned, Clock::now() - options.start)
                      : tuning_text(results, job, tuned));
  };
  if (flags.every_device && !job.problems().empty()) {
    const auto [tuned, status] =
        tune_every_gpu(job, options, fleet_console(common, job, flags.device, options));
    if (!tuned.empty()) print_tuned(open_results(common, templates), tuned);
    return status;
  }
  auto [progress, tuning] = Workshop(common, job, flags.device);
  const std::vector<Attempt> attempts = search_problems(tuning, job.problems(), options);
  conclude(tuning, options, attempts);
  progress.clear();
  print_tuned(tuning.results(), {{tuning.device().model, attempts}});
  return report_trouble(job, attempts, options);
}

}  // namespace vectune
