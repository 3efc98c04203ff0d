#include "tuner/steps/dispatch_code.hpp"

#include <fmt/format.h>

#include "tuner/steps/excerpt.hpp"

namespace vectune {
namespace {

/// Writes the dispatches, and collects what they need of the templates.
class Writer {
 public:
  Writer(const Templates& templates, Queue queue)
      : streamed_(queue == Queue::given_stream), excerpt_(templates, Excerpt::Form::library) {}

  void write(const Dispatch& dispatch) {
    const SteppedOp& op = stepped(*dispatch.op);
    const Dtype dtype = dispatch.workload.dtype;
    const std::string name = op_struct_name(dispatch);
    excerpt_.add(op, dtype, name);

    const HostCode host = op.host_code(dtype);
    std::string body = fmt::format(
        "  if (v.n == 0) return {};\n  if (!{}) return cudaErrorInvalidValue;\n",
        fmt::format(fmt::runtime(host.if_empty), streamed_ ? ", stream" : ""), host.validity);
    if (!dispatch.models.empty()) excerpt_.add_file("models.cuh");
    body += model_lookup(dispatch) + branches(dispatch);
    code_ += fmt::format("static inline cudaError_t dispatch(const Arrays<{}>& v{}) {{\n{}}}\n\n",
                         name, streamed_ ? ", cudaStream_t stream" : "", body);
  }

  std::string text() {
    excerpt_.add_file("validity.cuh");
    excerpt_.add_file(streamed_ ? "launch.cuh" : "board_launch.cuh");
    if (has_pairs_) excerpt_.add_file("both.cuh");
    return excerpt_.text(code_, {"dispatch"});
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
      excerpt_.add_file("alignment.cuh");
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
      std::string& name = names_[prefix + step.function + declarations(constants_of(step))];
      if (name.empty()) {
        name = prefix == "Views" ? prefix : prefix + std::to_string(++counts_[prefix]);
        excerpt_.add(step, name);
      }
      names.push_back(name);
    }
    has_pairs_ |= steps.size() > 1;
    return fmt::format("{}<{}>({})", steps.size() > 1 ? "launch_both" : "launch", join(names, ", "),
                       streamed_ ? "v, stream" : "v");
  }

  bool streamed_;
  Excerpt excerpt_;
  bool has_pairs_ = false;
  std::string code_;
  std::map<std::string, std::string> names_;  // By what the step is.
  std::map<std::string, int> counts_;
};

}  // namespace

std::string op_struct_name(const Dispatch& dispatch) {
  const Op& op = *dispatch.op;
  const std::string name = capitalized(op.function_name(dispatch.workload.dtype));
  return op.variant ? fmt::format("{}x{}", name, op.variant->value) : name;
}

std::string dispatch_code(const std::vector<Function>& functions, Queue queue) {
  const Dispatch& first = functions.front().dispatches.front();
  if (queue == Queue::default_stream && first.op->is_pointwise && functions.size() == 1 &&
      first.ranges.size() == 1 && first.op->formula.outputs() == 1)
    return single_pass_code(first);
  Writer writer(functions.front().op().templates, queue);
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) writer.write(dispatch);
  }
  return writer.text();
}

}  // namespace vectune
