#include <fmt/format.h>

#include "src/cli/fleet.hpp"
#include "src/cli/results.hpp"
#include "src/cli/workshop.hpp"
#include "src/report/json.hpp"
#include "src/report/tuning_report.hpp"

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

int tune_on(const CommonFlags& common, const Kernels& kernels, const Job& job,
            const DeviceFlags& device, const TuningOptions& options) {
  Workshop workshop(common, kernels, job, device);
  TuningRun& tuning = workshop.tuning();
  const std::vector<Attempt> attempts = tune_job(tuning, job, options);
  workshop.progress().clear();

  print(common.json ? tuning_json(tuning, job, attempts, Clock::now() - options.start)
                    : tuning_text(tuning, job, attempts));
  return report_trouble(attempts, options);
}

}  // namespace

int run_tune(const CommonFlags& common, const TuneFlags& flags) {
  const TuningOptions options{flags.exhaustive, flags.force, flags.device.seed, Clock::now()};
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
  if (!flags.every_device || job.problems().empty())
    return tune_on(common, kernels, job, flags.device, options);
  return tune_every_gpu(common, job, [&](const Job& share, int index) {
    DeviceFlags device = flags.device;
    device.index = index;
    return tune_on(common, kernels, share, device, options);
  });
}

}  // namespace vectune
