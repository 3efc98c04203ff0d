#include <fmt/format.h>

#include "src/cli/fleet.hpp"
#include "src/cli/kernels.hpp"
#include "src/cli/workshop.hpp"
#include "src/report/json.hpp"

namespace vectune {
namespace {

constexpr double most_points_to_cover = 1e8;

void require_coverable(const Job& job, const Kernels& kernels) {
  const double points = kernels.rules(job.ops.back())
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
    list.push_back(to_json(problem));
    text += describe(problem) + '\n';
  }
  print(common.json ? json_document({{"problems", list}}) : text);
}

}  // namespace

int run_tune(const CommonFlags& common, const TuneFlags& flags) {
  const TuningOptions options{.exhaustive = flags.exhaustive,
                              .force = flags.force,
                              .no_search = flags.no_search,
                              .seed = flags.device.seed,
                              .start = Clock::now()};
  const Kernels kernels = load_kernels(common);
  const Job whole = make_job(flags.job, kernels);
  parse_duration(flags.device.timeout);
  require_configs(whole, kernels, newest_arch);
  warn_of_unset_data(whole.ops.front());
  if (flags.exhaustive) require_coverable(whole, kernels);
  const Job job = flags.shard ? whole.part(parse_shard(*flags.shard)) : whole;
  if (job.problems().empty()) warn("the job has fewer problems than shards, and none for this one");
  if (flags.dry_run) {
    print_problems(common, job);
    return 0;
  }
  if (flags.every_device && !job.problems().empty())
    return tune_every_gpu(common, kernels, job, flags.device, options);
  Workshop workshop(common, kernels, job, flags.device);
  return workshop.conclude(job, options, search_job(workshop.tuning(), job, options), common.json);
}

}  // namespace vectune
