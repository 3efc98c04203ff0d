#include "src/cli/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/cli/console.hpp"
#include "src/cli/local_gpu.hpp"
#include "src/cli/places.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"
#include "tuner/op/work.hpp"

namespace vectune {

Results::Results(const CommonFlags& common)
    : own_(Store::open_for_reading(database_path(common))),
      shipped_(common.no_shipped ? std::nullopt : std::optional(Store::shipped())),
      catalog_(own_ ? &*own_ : nullptr, shipped_ ? &*shipped_ : nullptr) {
  if (!own_ && common.db) warn("there is no database at " + *common.db);
}

void Results::require_any() const {
  if (catalog_.gpus().empty())
    throw Error(ErrorKind::no_result, "there are no results yet: run `vectune tune` on a GPU");
}

std::vector<GpuModel> Results::choose_gpus(const std::optional<std::string>& pattern) const {
  if (!pattern) {
    if (const std::optional<GpuModel> local = local_gpu()) return {*local};
  }
  require_any();
  const std::vector<GpuModel> known = catalog_.gpus();
  std::vector<GpuModel> chosen = known;
  if (pattern) std::erase_if(chosen, [&](const GpuModel& gpu) { return !matches(gpu, *pattern); });
  if (chosen.empty()) {
    throw Error(ErrorKind::no_result,
                fmt::format("no results for a GPU named {}. There are results for:{}",
                            quote(*pattern), list_gpus(known)));
  }
  return chosen;
}

GpuModel Results::choose_gpu(const std::optional<std::string>& pattern) const {
  const std::vector<GpuModel> gpus = choose_gpus(pattern);
  if (gpus.size() == 1) return gpus.front();
  // "H200" is also a part of "H200 NVL".
  std::vector<GpuModel> named = gpus;
  std::erase_if(named,
                [&](const GpuModel& gpu) { return !is_whole_name(gpu, pattern.value_or("")); });
  if (named.size() == 1) return named.front();
  throw bad_input(
      fmt::format("{}. Name one of these{}:{}",
                  pattern ? quote(*pattern) + " matches several GPUs" : "there is no local GPU",
                  pattern ? "" : " with --gpu", list_gpus(gpus)));
}

std::vector<Workload> Results::workloads(const Job& job, const std::vector<GpuModel>& gpus) const {
  if (!job.any_rows) return job.workloads();
  std::vector<Workload> stored;
  for (const GpuModel& gpu : gpus) {
    for (const Workload& workload : catalog_.workloads(gpu)) stored.push_back(workload);
  }
  std::vector<Workload> all = job.workloads();
  std::vector<Workload> chosen;
  // They come in runs of every K. A run with no result keeps one, to be reported as missing.
  for (auto run = all.begin(); run != all.end(); run += RowSum::max_rows) {
    const std::size_t before = chosen.size();
    std::copy_if(run, run + RowSum::max_rows, std::back_inserter(chosen),
                 [&](const Workload& each) { return std::ranges::count(stored, each) > 0; });
    if (chosen.size() == before) chosen.push_back(run[1]);
  }
  return chosen;
}

Error Results::missing(const std::vector<GpuModel>& gpus, const Op& op,
                       const Workload& workload) const {
  std::string text =
      fmt::format("no result for {} on:{}\nRun `vectune tune{} --dtype {} --cache {}` on that GPU",
                  describe(workload), list_gpus(gpus), flags_of(op), name_of(workload.dtype),
                  name_of(workload.cache));
  std::vector<GpuModel> others = catalog_.gpus();
  std::erase_if(others, [&](const GpuModel& gpu) {
    const std::vector<Workload> tuned = catalog_.workloads(gpu);
    return std::count(tuned.begin(), tuned.end(), workload) == 0;
  });
  if (!others.empty()) text += ", or ask for one of these with --gpu:" + list_gpus(others);
  return {ErrorKind::no_result, text};
}

std::string list_gpus(const std::vector<GpuModel>& gpus) {
  std::string text;
  for (const GpuModel& gpu : gpus) text += "\n  " + describe(gpu);
  return text;
}

void warn_of_doubts(const Winner& winner, std::uint64_t n) {
  const auto& [run, race] = winner.verdict;
  const std::string subject =
      fmt::format("{} on {}", describe(race.problem), one_line(run.device.model.name));
  if (winner.stale) {
    warn(fmt::format("{} is stale: the kernel source{} has changed since. Tune it again", subject,
                     op_of(race.problem.workload).own ? " or its job" : ""));
  }
  if (winner.failed) {
    warn(subject +
         " was wrong or crashed when it last ran. Do not use it: tune it again with --force");
  }
  if (n > 2 * race.problem.n || (n != 0 && 2 * n < race.problem.n)) {
    warn(fmt::format(
        "{} is the nearest result, more than a factor of two away. Tune with --sizes {}", subject,
        format_size(n)));
  }
  const Workload& workload = race.problem.workload;
  if (has_ragged_rows({workload, n}) &&
      !takes_any_alignment(op_of(workload), race.standings.front().config)) {
    warn(fmt::format(
        "rows of {0} are no multiple of 32 bytes long, which this config does not suit. "
        "An export takes an untuned path for them. Tune with --sizes {0}",
        n));
  }
  const auto& own = op_of(workload).own;
  if (own && !winner.stale &&
      !admits(*own, race.standings.front().config, {{workload, n}, run.device.model.arch})) {
    warn(
        fmt::format("the job's constraints rule this config out at {0}, and an export refuses it. "
                    "Tune with --sizes {0}",
                    n));
  }
  for (const std::string& warning : race.warnings)
    warn(fmt::format("when {} was measured, {}", subject, one_line(warning)));
}

}  // namespace vectune
