#include "tuner/steps/dispatch_code.hpp"

#include <fmt/format.h>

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

/// Writes the dispatches, and before each the structs of those of its steps that are new.
class Writer {
 public:
  explicit Writer(Queue queue) : streamed_(queue == Queue::given_stream) {}

  void write(const Dispatch& dispatch) {
    const SteppedOp& op = stepped(*dispatch.op);
    const Dtype dtype = dispatch.workload.dtype;
    const std::string name = op_struct_name(dispatch);
    append(files_, op.files_before_arithmetic(dtype));
    code_ += op.arithmetic(dtype, name) + '\n';

    const HostCode host = op.host_code(dtype);
    std::string body = fmt::format(
        "  if (v.n == 0) return {};\n  if (!{}) return cudaErrorInvalidValue;\n",
        fmt::format(fmt::runtime(host.if_empty), streamed_ ? ", stream" : ""), host.validity);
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
    const SteppedOp& op = stepped(*dispatch.op);
    const std::string prefix = capitalized(op.function_name(dispatch.workload.dtype)) + "Config";
    const auto is_tolerant = [&](const Dispatch::Range& range) {
      return !op.view_step(range.config);
    };
    const bool is_mixed = std::ranges::any_of(dispatch.ranges, is_tolerant);
    std::string text;
    std::string views;
    for (const Dispatch::Range& range : dispatch.ranges) {
      const std::optional<Step> step = op.view_step(range.config);
      if (!step) continue;
      files_.emplace_back("alignment.cuh");
      views = launch({*step}, "Views");
      if (!is_mixed) text = fmt::format("  if (!is_aligned(v, 32)) return {};\n", views);
    }
    for (const Dispatch::Range& range : dispatch.ranges) {
      std::string call = launch(op.steps(range.config), prefix);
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
  const Op& op = *dispatch.op;
  const std::string name = capitalized(op.function_name(dispatch.workload.dtype));
  return op.variant ? fmt::format("{}x{}", name, op.variant->value) : name;
}

std::string dispatch_code(const std::vector<Function>& functions, Queue queue) {
  Writer writer(queue);
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) writer.write(dispatch);
  }
  return writer.text(functions.front().op().templates);
}

}  // namespace vectune
