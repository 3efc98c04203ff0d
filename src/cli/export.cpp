#include <fmt/format.h>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/cli/results.hpp"
#include "src/export/bare_kernel.hpp"
#include "src/export/cuda_header.hpp"
#include "src/report/figures.hpp"
#include "src/report/json.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

struct Export {
  std::vector<Dispatch> dispatches;
  Json launch;  ///< Of a stored winner at `-n`.
};

// A header falls back on GPUs that lack a feature, so any config of the newest may be exported.
Export from_config(const Kernels& kernels, const Job& job, const std::string& text) {
  const Config config = kernels.rules.complete(text == "default" ? Config() : parse_config(text));
  Export result;
  for (const Workload& workload : job.workloads()) {
    if (const auto objection =
            kernels.rules.objection(config, {{workload, max_size}, newest_arch})) {
      throw bad_input(fmt::format("this config cannot run {}: {}", describe(workload), *objection));
    }
    result.dispatches.push_back(dispatch_given(workload, config));
  }
  return result;
}

GpuModel only_gpu(const Results& results, const ExportFlags& flags) {
  const std::vector<GpuModel> gpus = results.choose_gpus(flags.gpu);
  if (gpus.size() == 1) return gpus.front();
  // "H200" is also a part of "H200 NVL".
  std::vector<GpuModel> named = gpus;
  std::erase_if(named,
                [&](const GpuModel& gpu) { return !is_whole_name(gpu, flags.gpu.value_or("")); });
  if (named.size() == 1) return named.front();
  throw bad_input(
      fmt::format("{}. Name one of these with --gpu:{}",
                  flags.gpu ? quote(*flags.gpu) + " matches several GPUs" : "there is no local GPU",
                  list_gpus(gpus)));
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

Export from_results(const CommonFlags& common, const ExportFlags& flags, const Kernels& kernels,
                    const Job& job) {
  const std::uint64_t n = parse_size(flags.n.value_or("0"));
  const double tolerance = parse_tolerance(flags.tolerance.value_or("0%"));
  const Results results(common);
  const GpuModel gpu = only_gpu(results, flags);
  Export result;
  for (const Workload& workload : job.workloads()) {
    std::vector<Winner> winners = kernels.winners(results.catalog(), gpu, workload);
    if (winners.empty()) throw results.missing({gpu}, workload);
    if (flags.n) winners = {winners[nearest_winner(winners, n)]};
    for (const Winner& winner : winners) {
      if (flags.strict) require_own_and_fresh(winner);
      warn_of_doubts(winner, flags.n ? n : winner.verdict.race.problem.n);
    }
    const std::vector<Choice> choices =
        flags.tolerance ? choose_fewest(winners, tolerance) : choose_winners(winners);
    const Config& config =
        result.dispatches.emplace_back(dispatch_by_size(kernels, choices)).ranges.front().config;
    if (flags.n) {
      result.launch = {{"block", shape_of(config).block},
                       {"grid", grid_for(*choices.front().standing, gpu, {workload, n})},
                       {"shared_bytes", shared_bytes_on(config, gpu.arch)}};
    }
  }
  return result;
}

}  // namespace

int run_export(const CommonFlags& common, const ExportFlags& flags) {
  const Kernels kernels = load_kernels(common);
  const Job job = make_job(flags.job, kernels.rules);
  const bool bare = flags.format == "kernel";
  if (!bare && flags.format != "cuda")
    throw unknown_word("format", flags.format, {"cuda", "kernel"});
  if (job.caches.size() > 1)
    throw bad_input("an export is for one cache state: give --cache cold or --cache warm");
  if (bare && job.dtypes.size() > 1)
    throw bad_input("a bare kernel is for one dtype: give one with --dtype");
  if (flags.name) require_function_name(*flags.name);
  if (flags.config && (flags.gpu || flags.n))
    warn("--config is exported as it is, for every GPU and size: --gpu and -n have no effect");
  if (flags.output) require_not_database(*flags.output, common);

  Export result = flags.config ? from_config(kernels, job, *flags.config)
                               : from_results(common, flags, kernels, job);
  for (Dispatch& dispatch : result.dispatches) dispatch.name = flags.name.value_or(dispatch.name);
  const Dispatch& first = result.dispatches.front();
  if (bare && first.ranges.size() > 1)
    throw bad_input("a bare kernel is one config: choose it with -n or --config");
  const std::string source = bare ? bare_kernel(kernels.templates, first)
                                  : cuda_header(kernels.templates, result.dispatches);

  if (flags.output) write_file(*flags.output, source);
  if (common.json) {
    Json fields = {{"source", source}};
    if (bare && !result.launch.is_null()) {
      result.launch["entry"] = first.name;
      fields["launch"] = result.launch;
    }
    print(json_document(fields));
  } else if (!flags.output) {
    print(source);
  }
  return 0;
}

}  // namespace vectune
