#include "src/export/dispatch_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/export/model_choice.hpp"
#include "src/export/signature.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/code.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

std::string shaped_struct(const Step& step, const std::string& name) {
  const Shape& shape = step.shape;
  return step_struct(
      step, name,
      fmt::format(
          "  static constexpr Shape shape{{block, /*tile_bytes=*/{}, /*staging_bytes=*/{}, "
          "/*waves=*/{},\n"
          "                               /*resident=*/{}, /*most_blocks=*/{}, /*rows=*/{}}};\n",
          shape.tile_bytes, shape.staging_bytes, shape.waves, shape.resident, shape.most_blocks,
          shape.rows));
}

std::string validity(const Dispatch& dispatch) {
  const Op& op = dispatch.op;
  const int size = element_bytes(dispatch.workload.dtype);
  if (op.kind == Op::Kind::expression) return "is_valid(v)";
  if (op.kind == Op::Kind::sum) {
    return fmt::format("is_valid(v, v.n * {0}, {0}, {1})", size,
                       workspace_bytes({dispatch.workload}));
  }
  const std::string rows =
      rows_bytes(op.row_sum, dispatch.workload.dtype, std::to_string(op.row_sum.rows), "v.n");
  return fmt::format("is_valid(v, {}, v.n * {}, {})", rows, size, needs_workspace(op) ? rows : "0");
}

/// Writes the dispatches, and before each the structs of those of its steps that are new.
class Writer {
 public:
  explicit Writer(Queue queue) : streamed_(queue == Queue::given_stream) {}

  void write(const Dispatch& dispatch) {
    const Op& op = dispatch.op;
    const std::string name = op_struct_name(dispatch);
    for (const std::string& file : op_files(op, dispatch.workload.dtype)) files_.push_back(file);
    code_ += op_struct(op, dispatch.workload.dtype, name) + '\n';

    std::string body = op.kind != Op::Kind::sum
                           ? "  if (v.n == 0) return cudaSuccess;\n"
                           : fmt::format(
                                 "  if (v.n == 0) return v.out[0] ? cudaMemsetAsync(v.out[0], "
                                 "0, sizeof *v.out[0]{}) : cudaSuccess;\n",
                                 streamed_ ? ", stream" : "");
    body += fmt::format("  if (!{}) return cudaErrorInvalidValue;\n", validity(dispatch));
    if (!dispatch.models.empty()) files_.emplace_back("models.cuh");
    body += model_lookup(dispatch) + branches(dispatch);
    code_ += fmt::format("static inline cudaError_t dispatch(const Arrays<{}>& v{}) {{\n{}}}\n\n",
                         name, streamed_ ? ", cudaStream_t stream" : "", body);
  }

  std::string text(const Templates& templates) {
    files_.insert(files_.end(), {"validity.cuh", streamed_ ? "launch.cuh" : "board_launch.cuh"});
    if (has_pairs_) files_.emplace_back("both.cuh");
    return templates.amalgamate(files_) + code_;
  }

 private:
  std::string branches(const Dispatch& dispatch) {
    const Op& op = dispatch.op;
    const std::string prefix = capitalized(function_name(dispatch.workload)) + "Config";
    const auto is_tolerant = [&](const Dispatch::Range& range) {
      return takes_any_alignment(op, range.config);
    };
    const bool is_mixed = std::ranges::any_of(dispatch.ranges, is_tolerant);
    std::string text;
    std::string views;
    if (const auto step = view_step(op);
        step && !std::ranges::all_of(dispatch.ranges, is_tolerant)) {
      files_.emplace_back("alignment.cuh");
      views = launch({*step}, "Views");
      if (!is_mixed) text = fmt::format("  if (!is_aligned(v, 32)) return {};\n", views);
    }
    for (const Dispatch::Range& range : dispatch.ranges) {
      std::string call = launch(steps_of(op, range.config), prefix);
      if (is_mixed && !is_tolerant(range))
        call = fmt::format("is_aligned(v, 32) ? {} : {}", call, views);
      text += fmt::format("  {}return {};\n", guard_of(range, "v.n"), call);
    }
    return text;
  }

  std::string launch(const std::vector<Step>& steps, const std::string& prefix) {
    std::vector<std::string> names;
    for (const Step& step : steps) {
      std::string& name = names_[shaped_struct(step, prefix)];
      if (name.empty()) {
        name = prefix == "Views" ? prefix : prefix + std::to_string(++counts_[prefix]);
        code_ += shaped_struct(step, name) + '\n';
        files_.push_back(step.file);
      }
      names.push_back(name);
    }
    has_pairs_ |= steps.size() > 1;
    return fmt::format("{}<{}>({})", steps.size() > 1 ? "launch_both" : "launch", join(names, ", "),
                       streamed_ ? "v, stream" : "v");
  }

  bool streamed_;
  bool has_pairs_ = false;
  std::vector<std::string> files_;
  std::string code_;
  std::map<std::string, std::string> names_;  // By the struct's text.
  std::map<std::string, int> counts_;
};

}  // namespace

std::string op_struct_name(const Dispatch& dispatch) {
  const std::string name = capitalized(function_name(dispatch.workload));
  const int rows = dispatch.op.row_sum.rows;
  return rows > 0 ? fmt::format("{}x{}", name, rows) : name;
}

std::string dispatch_code(const Templates& templates, const std::vector<Function>& functions,
                          Queue queue) {
  Writer writer(queue);
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) writer.write(dispatch);
  }
  return writer.text(templates);
}

}  // namespace vectune
