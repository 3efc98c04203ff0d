#include "src/export/formats.hpp"

#include <fmt/format.h>

#include "src/export/self_test.hpp"
#include "src/export/submission.hpp"
#include "tuner/codegen/source_text.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/lang/subscript.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

/// The numbers to launch each kernel of a stored config with.
Json launches_json(const Dispatch& dispatch, const std::string& name, const Standing& standing,
                   const GpuModel& gpu, const Extents& shape) {
  const Plan plan = dispatch.op->plan(problem_at(dispatch.workload, shape),
                                      dispatch.ranges.front().config, gpu.sm_count);
  if (plan.launches.empty()) throw bad_input("the kernel cannot be launched: " + plan.objection);
  Json list = Json::array();
  for (const PlannedLaunch& launch : plan.launches) {
    list.push_back({{"block", launch.threads()},
                    {"grid", launch.grid_on(standing.blocks_per_sm * gpu.sm_count).front()},
                    {"shared_bytes", shared_bytes_on(launch, gpu.arch)},
                    {"entry", entry_name(name, list.size())}});
  }
  return list;
}

/// What a caller has to know to allocate an expression's results. Null for any other op.
Json expression_json(const Op& op, Dtype dtype) {
  if (!op.is_general || (!op.is_pointwise && !op.check(dtype).by_rows)) return {};
  Json parameters = Json::array();
  for (const Operand& each : op.signature) {
    Json& entry = parameters.emplace_back(
        Json{{"name", each.name}, {"read", each.is_read()}, {"written", each.is_written()}});
    if (each.is_scalar()) continue;
    const Formula::Array& array = op.formula.arrays[op.array_index(each.name)];
    entry.update({{"dtype", array.type ? Json(facts_of(*array.type).torch_name) : Json()},
                  {"has_rows", array.subscript.has_rows},
                  {"columns", name_of(array.subscript.columns)},
                  {"size", array.subscript.size}});
  }
  return {{"text", op.text}, {"axes", op.axes}, {"parameters", parameters}};
}

/// One function for each format.
class Exporter {
 public:
  Exporter(const ExportSources& from, const ExportRequest& request)
      : from_(from), request_(request), job_(from.job), op_(*job_.ops.front()) {
    if (job_.caches.size() > 1)
      throw bad_input("an export is for one cache state: give --cache " +
                      join(cache_names(), " or --cache "));
    variants_ = op_.variants(job_.ops);
    std::ranges::for_each(op_.warnings(), from.warn);
    std::ranges::for_each(op_.export_warnings(), from.warn);
    if (request_.name) require_function_name(*request_.name);
    if (request_.name && request_.format != "torch" &&
        std::ranges::none_of(*request_.name, [](char c) { return 'a' <= c && c <= 'z'; }))
      from.warn(
          "a name in capitals may be a macro of some header, and the export then fails to build");
    if (request_.target && request_.format != "gpumode")
      throw bad_input("--target names a leaderboard's GPU, and needs --format gpumode");
    if (request_.format != "cuda" && request_.self_test)
      throw bad_input("a self-test is exported as --format cuda only");
    if (!op_.formats.empty() && !contains(op_.formats, request_.format)) {
      throw bad_input(
          fmt::format("{} is exported as --format {} only", op_.noun, join(op_.formats, " or ")));
    }
    if (request_.format != "cuda" && request_.gpus.size() > 1)
      throw bad_input("only --format cuda picks among several GPUs: give --gpu once");
    if (request_.config && op_.fits_width && !request_.gpus.empty()) {
      from.warn("--config is exported as it is, for every GPU: --gpu has no effect");
    } else if (request_.config && !op_.fits_width && (!request_.gpus.empty() || request_.n)) {
      from.warn(
          "--config is exported as it is, for every GPU and size: --gpu and -n have no effect");
    }
  }

  Json cuda() const {
    const std::vector<Function> all = functions();
    return {{"source", op_.header(all, from_.warn) +
                           (request_.self_test ? self_test(all, job_.shapes) : "")}};
  }

  Json torch() const {
    return {{"source", op_.torch_module(functions(), request_.name.value_or(op_.name), from_.warn)},
            {"expression", expression_json(op_, job_.dtypes.front())}};
  }

  Json kernel() const {
    if (job_.dtypes.size() > 1)
      throw bad_input("a bare kernel is for one dtype: give one with --dtype");
    if (job_.ops.size() > 1) {
      throw bad_input(fmt::format("a bare kernel is for one {}: give one with {}",
                                  capitalized(op_.variant->parameter), op_.variant->flag));
    }
    const Chosen result = chosen();
    const Dispatch& dispatch = result.dispatches.front();
    if (dispatch.ranges.size() > 1)
      throw bad_input("a bare kernel is one config: choose it with -n or --config");
    const std::string name = request_.name.value_or(op_.function_name(dispatch.workload.dtype));
    Json fields = {{"source", dispatch.op->bare_kernel(dispatch, name)}};
    if (result.standing && result.tuned_on && request_.n) {
      const Json launches = launches_json(dispatch, name, *result.standing, *result.tuned_on,
                                          parse_shape(*request_.n, op_.axes));
      fields.update({{"launch", launches.front()}, {"launches", launches}});
    }
    return fields;
  }

  Json gpumode() const {
    Board board;
    for (const Workload& workload : job_.workloads())
      board = board_for(job_.op(workload), workload);
    if (request_.n || request_.tolerance || request_.name) {
      throw bad_input(
          "a submission is one config for the ranked size, under the board's name: "
          "leave out -n, --tolerance and --name");
    }
    if (request_.config && !request_.target)
      throw bad_input("a submission names the board's GPU: give --target with --config");
    const auto target =
        request_.target ? std::optional(parse_board_gpu(*request_.target)) : std::nullopt;
    Chosen result = chosen(Extents{board.ranked_size}, target);
    const BoardGpu gpu = target ? *target : board_gpu_of(result.tuned_on.value_or(GpuModel()));
    Dispatch& dispatch = result.dispatches.front();
    if (const auto lack =
            board_objection(op_, dispatch.workload, dispatch.ranges.front().config, gpu)) {
      const std::string note = fmt::format(
          "on the {}, this config falls back to plainer code ({}, for one)", gpu.name, *lack);
      from_.warn(note);
      append(dispatch.provenance, {"", "Note: " + note + '.'});
    }
    return {{"source", submission(dispatch, gpu, result.tuned_on)}};
  }

 private:
  /// `n` applies unless the flags give one.
  Chosen chosen(std::optional<Extents> n = {}, const std::optional<BoardGpu>& target = {}) const {
    if (request_.n && (!request_.config || op_.fits_width)) n = parse_shape(*request_.n, op_.axes);
    if (n) op_.require_shape(*n);
    return request_.config ? from_config(job_, *request_.config, n)
                           : from_results(from_, request_, n, target);
  }

  std::vector<Function> functions() const {
    std::vector<Function> all = functions_of(variants_, chosen().dispatches);
    for (Function& function : all) function.name = request_.name.value_or(function.name);
    return all;
  }

  const ExportSources& from_;
  const ExportRequest& request_;
  const Job& job_;
  const Op& op_;
  std::vector<OpPtr> variants_;
};

struct ExportFormat {
  std::string name;
  std::string help;
  Json (Exporter::*write)() const;
  bool is_python = false;
};

std::vector<ExportFormat> export_formats() {
  return {{"cuda", "a header, the default", &Exporter::cuda},
          {"kernel", "device source", &Exporter::kernel},
          {"torch", "a Python module", &Exporter::torch, true},
          {"gpumode", "a submission", &Exporter::gpumode, true}};
}

ExportFormat format_named(const std::string& name) {
  const std::vector<ExportFormat> all = export_formats();
  return all[parse_name<std::size_t>("format", name, mapped(all, &ExportFormat::name))];
}

}  // namespace

bool writes_python(const std::string& format) { return format_named(format).is_python; }

std::string describe_formats() {
  auto items = mapped(export_formats(),
                      [](const ExportFormat& each) { return each.name + " (" + each.help + ')'; });
  return join({items.begin(), items.end() - 1}, ", ") + " or " + items.back();
}

Json export_fields(const ExportSources& from, const ExportRequest& request) {
  const Exporter exporter(from, request);
  return (exporter.*format_named(request.format).write)();
}

}  // namespace vectune
