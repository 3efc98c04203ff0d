#include <fmt/format.h>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/export_choice.hpp"
#include "src/cli/places.hpp"
#include "src/cli/results.hpp"
#include "src/export/bare_kernel.hpp"
#include "src/export/cuda_header.hpp"
#include "src/export/submission.hpp"
#include "src/report/json.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// One function for each format. It returns the fields of the JSON document.
class Exporter {
 public:
  Exporter(const CommonFlags& common, const ExportFlags& flags)
      : common_(common),
        flags_(flags),
        kernels_(load_kernels(common)),
        job_(make_job(flags.job, kernels_.rules)) {
    if (job_.caches.size() > 1)
      throw bad_input("an export is for one cache state: give --cache cold or --cache warm");
    if (flags.name) require_function_name(*flags.name);
    if (flags.target && flags.format != "gpumode")
      throw bad_input("--target names a leaderboard's GPU, and needs --format gpumode");
    if (flags.config && (flags.gpu || flags.n))
      warn("--config is exported as it is, for every GPU and size: --gpu and -n have no effect");
  }

  Json cuda() const { return {{"source", cuda_header(kernels_.templates, chosen().dispatches)}}; }

  Json kernel() const {
    if (job_.dtypes.size() > 1)
      throw bad_input("a bare kernel is for one dtype: give one with --dtype");
    const Export result = chosen();
    const Dispatch& dispatch = result.dispatches.front();
    if (dispatch.ranges.size() > 1)
      throw bad_input("a bare kernel is one config: choose it with -n or --config");
    Json fields = {{"source", bare_kernel(kernels_.templates, dispatch)}};
    if (const auto& launch = result.launch) {
      fields["launch"] = {{"block", launch->block},
                          {"grid", launch->grid},
                          {"shared_bytes", launch->shared_bytes},
                          {"entry", dispatch.name}};
    }
    return fields;
  }

  Json gpumode() const {
    for (const Workload& workload : job_.workloads()) require_board_for(workload);
    if (flags_.n || flags_.tolerance || flags_.name) {
      throw bad_input(
          "a submission is one config for the ranked size, under the board's name: "
          "leave out -n, --tolerance and --name");
    }
    if (flags_.config && !flags_.target)
      throw bad_input("a submission names the board's GPU: give --target with --config");
    const auto target =
        flags_.target ? std::optional(parse_board_gpu(*flags_.target)) : std::nullopt;
    Export result = chosen(ranked_add_size, target);
    const BoardGpu gpu = target ? *target : board_gpu_of(result.tuned_on.value_or(GpuModel()));
    Dispatch& dispatch = result.dispatches.front();
    if (const auto lack = kernels_.rules.objection(
            dispatch.ranges.front().config, {{dispatch.workload, ranked_add_size}, gpu.arch})) {
      const std::string note = fmt::format(
          "on the {}, this config falls back to plainer code ({}, for one)", gpu.name, *lack);
      warn(note);
      dispatch.provenance.insert(dispatch.provenance.end(), {"", "Note: " + note + '.'});
    }
    return {{"source", submission(kernels_.templates, dispatch, gpu, result.tuned_on)}};
  }

 private:
  /// `n` applies unless the flags give one.
  Export chosen(std::optional<std::uint64_t> n = {},
                const std::optional<BoardGpu>& target = {}) const {
    if (flags_.n && !flags_.config) n = parse_size(*flags_.n);
    Export result = flags_.config ? from_config(kernels_, job_, *flags_.config)
                                  : from_results(common_, flags_, kernels_, job_, n, target);
    for (Dispatch& dispatch : result.dispatches)
      dispatch.name = flags_.name.value_or(dispatch.name);
    return result;
  }

  const CommonFlags& common_;
  const ExportFlags& flags_;
  Kernels kernels_;
  Job job_;
};

Json export_as(const std::string& format, const Exporter& exporter) {
  if (format == "cuda") return exporter.cuda();
  if (format == "kernel") return exporter.kernel();
  if (format == "gpumode") return exporter.gpumode();
  throw unknown_word("format", format, {"cuda", "kernel", "gpumode"});
}

}  // namespace

int run_export(const CommonFlags& common, const ExportFlags& flags) {
  if (flags.output) require_not_database(*flags.output, common);
  const Json fields = export_as(flags.format, Exporter(common, flags));
  const auto source = fields.at("source").get<std::string>();
  if (flags.output) write_file(*flags.output, source);
  if (common.json) {
    print(json_document(fields));
  } else if (!flags.output) {
    print(source);
  }
  return 0;
}

}  // namespace vectune
