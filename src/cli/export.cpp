#include <fmt/format.h>

#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/export_choice.hpp"
#include "src/cli/kernels.hpp"
#include "src/cli/places.hpp"
#include "src/cli/results.hpp"
#include "src/export/bare_kernel.hpp"
#include "src/export/cuda_header.hpp"
#include "src/export/own_header.hpp"
#include "src/export/self_test.hpp"
#include "src/export/source_text.hpp"
#include "src/export/submission.hpp"
#include "src/export/torch_module.hpp"
#include "src/report/json.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/size.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

void require_one_way(const Job& job) {
  for (const Op& op : job.ops) {
    RowSum how = op.row_sum;
    how.rows = job.ops.front().row_sum.rows;
    if (how == job.ops.front().row_sum) continue;
    throw bad_input(
        "an export is one way to sum rows: give one value each to --layout, --accumulate, "
        "--producers and --pieces");
  }
}

/// The numbers to launch each kernel of a stored config with.
Json launches_json(const Dispatch& dispatch, const std::string& name, const Standing& standing,
                   const GpuModel& gpu, std::uint64_t n) {
  Json list = Json::array();
  for (const Step& step : steps_of(dispatch.op, dispatch.ranges.front().config)) {
    list.push_back({{"block", step.shape.block},
                    {"grid", grid_blocks(step.shape, n * element_bytes(dispatch.workload.dtype),
                                         standing.blocks_per_sm * gpu.sm_count)},
                    {"shared_bytes", shared_bytes_on(step.shape, gpu.arch)},
                    {"entry", entry_name(name, list.size())}});
  }
  return list;
}

JobFlags with_test_size(const ExportFlags& flags) {
  JobFlags job = flags.job;
  job.default_sizes = "2^20";
  if (flags.self_test && !job.sizes) job.sizes = flags.n;
  return job;
}

/// One function for each format. It returns the fields of the JSON document.
class Exporter {
 public:
  Exporter(const CommonFlags& common, const ExportFlags& flags)
      : common_(common),
        flags_(flags),
        kernels_(load_kernels(common)),
        job_(make_job(with_test_size(flags), kernels_)) {
    if (job_.caches.size() > 1)
      throw bad_input("an export is for one cache state: give --cache cold or --cache warm");
    require_one_way(job_);
    warn_of_unset_data(job_.ops.front());
    if (flags.name) require_function_name(*flags.name);
    if (flags.target && flags.format != "gpumode")
      throw bad_input("--target names a leaderboard's GPU, and needs --format gpumode");
    if (flags.format != "cuda" && (flags.self_test || job_.ops.front().own)) {
      throw bad_input(fmt::format("{} is exported as --format cuda only",
                                  flags.self_test ? "a self-test" : "your own kernel"));
    }
    if (flags.format != "cuda" && !flags.more_gpus.empty())
      throw bad_input("only --format cuda picks among several GPUs: give --gpu once");
    if (flags.config && (flags.gpu || flags.n))
      warn("--config is exported as it is, for every GPU and size: --gpu and -n have no effect");
  }

  Json cuda() const {
    const std::vector<Function> all = functions();
    std::string source = (job_.ops.front().own ? own_header : cuda_header)(kernels_.templates, all);
    if (flags_.self_test) source += self_test(kernels_.templates, all, job_.sizes);
    return {{"source", source}};
  }

  Json torch() const {
    const std::string name = flags_.name.value_or(job_.ops.front().name);
    return {{"source", torch_module(kernels_.templates, functions(), name)}};
  }

  Json kernel() const {
    if (job_.dtypes.size() > 1)
      throw bad_input("a bare kernel is for one dtype: give one with --dtype");
    if (job_.ops.size() > 1) throw bad_input("a bare kernel is for one K: give one with --rows");
    const Export result = chosen();
    const Dispatch& dispatch = result.dispatches.front();
    if (dispatch.ranges.size() > 1)
      throw bad_input("a bare kernel is one config: choose it with -n or --config");
    const std::string name = flags_.name.value_or(function_name(dispatch.workload));
    Json fields = {{"source", bare_kernel(kernels_.templates, dispatch, name)}};
    if (result.standing && result.tuned_on && flags_.n) {
      const Json launches =
          launches_json(dispatch, name, *result.standing, *result.tuned_on, parse_size(*flags_.n));
      fields.update({{"launch", launches.front()}, {"launches", launches}});
    }
    return fields;
  }

  Json gpumode() const {
    Board board;
    for (const Workload& workload : job_.workloads()) board = board_for(workload);
    if (flags_.n || flags_.tolerance || flags_.name) {
      throw bad_input(
          "a submission is one config for the ranked size, under the board's name: "
          "leave out -n, --tolerance and --name");
    }
    if (flags_.config && !flags_.target)
      throw bad_input("a submission names the board's GPU: give --target with --config");
    const auto target =
        flags_.target ? std::optional(parse_board_gpu(*flags_.target)) : std::nullopt;
    Export result = chosen(board.ranked_size, target);
    const BoardGpu gpu = target ? *target : board_gpu_of(result.tuned_on.value_or(GpuModel()));
    Dispatch& dispatch = result.dispatches.front();
    if (const auto lack =
            board_objection(kernels_, dispatch.workload, dispatch.ranges.front().config, gpu)) {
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
    if (!flags_.more_gpus.empty() && !flags_.config)
      return from_several_gpus(common_, flags_, kernels_, job_, n);
    return flags_.config ? from_config(kernels_, job_, *flags_.config)
                         : from_results(common_, flags_, kernels_, job_, n, target);
  }

  std::vector<Function> functions() const {
    std::vector<Function> all = functions_of(kernels_, chosen().dispatches);
    for (Function& function : all) function.name = flags_.name.value_or(function.name);
    return all;
  }

  const CommonFlags& common_;
  const ExportFlags& flags_;
  Kernels kernels_;
  Job job_;
};

Json export_as(const std::string& format, const Exporter& exporter) {
  if (format == "cuda") return exporter.cuda();
  if (format == "kernel") return exporter.kernel();
  if (format == "torch") return exporter.torch();
  if (format == "gpumode") return exporter.gpumode();
  throw unknown_word("format", format, {"cuda", "kernel", "torch", "gpumode"});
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
