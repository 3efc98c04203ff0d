#include "tuner/steps/dispatch_code.hpp"

#include <fmt/format.h>

#include "tuner/steps/config_table.hpp"
#include "tuner/steps/excerpt.hpp"
#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

/// Whether its configs can be the rows of a table, and are so many that this is shorter.
bool suits_table(const Dispatch& dispatch) {
  constexpr std::size_t fewest_rows = 6;
  const SteppedOp& op = stepped(*dispatch.op);
  return op.is_pointwise && dispatch.models.empty() && dispatch.ranges.size() >= fewest_rows &&
         std::ranges::all_of(dispatch.ranges, [&](const Dispatch::Range& range) {
           return op.steps(range.config).size() == 1 && op.view_step(range.config);
         });
}

/// Writes the dispatches, and collects what they need of the templates.
class Writer {
 public:
  Writer(const Templates& templates, Queue queue, bool as_table)
      : streamed_(queue == Queue::given_stream),
        as_table_(as_table),
        excerpt_(templates, streamed_ ? Excerpt::Form::header : Excerpt::Form::library) {}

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
    body += model_lookup(dispatch) + (as_table_ ? table(dispatch) : branches(dispatch));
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
  std::string table(const Dispatch& dispatch) {
    const SteppedOp& op = stepped(*dispatch.op);
    std::vector<Step> steps;
    for (const Dispatch::Range& range : dispatch.ranges) append(steps, op.steps(range.config));
    steps.push_back(*op.view_step(dispatch.ranges.front().config));
    // It builds to the code of skewed.cuh, without the cases that this op and step do not have.
    const bool is_edited = op.templates.text("skewed.cuh") != Templates().text("skewed.cuh");
    if (op.formula.inputs() > 0 && op.formula.outputs() == 1 && !is_edited)
      steps.back().file = "views.cuh";
    excerpt_.add_rows(steps);
    excerpt_.add_file("alignment.cuh");

    const auto row = [&](const Step& step, std::uint64_t last_n) {
      return fmt::format("Row<{}, {}>",
                         last_n == Dispatch::Range::unbounded ? "~0ull" : std::to_string(last_n),
                         join(cells_of(step, steps), ", "));
    };
    std::vector<std::string> rows;
    for (std::size_t i = 0; i < dispatch.ranges.size(); ++i)
      rows.push_back(row(steps[i], dispatch.ranges[i].last_n()));
    return fmt::format(R"(  using Views = {};
  if (!is_aligned(v, 32)) return launch<Views>(v, stream);
  return launch<
{}
    {}
  >(v, stream);
)",
                       row(steps.back(), Dispatch::Range::unbounded),
                       join(wrapped("    // last n,", column_names(steps), ""), "\n    //"),
                       join(rows, ",\n    "));
  }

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
  bool as_table_;
  Excerpt excerpt_;
  bool has_pairs_ = false;
  std::string code_;
  std::map<std::string, std::string> names_;  // By what the step is.
  std::map<std::string, int> counts_;
};

}  // namespace

std::string dispatch_code(const std::vector<Function>& functions, Queue queue) {
  const Dispatch& first = functions.front().dispatches.front();
  if (queue == Queue::default_stream && first.op->is_pointwise && functions.size() == 1 &&
      first.ranges.size() == 1 && first.op->formula.outputs() == 1)
    return single_pass_code(first);
  const bool is_alone = functions.size() == 1 && functions.front().dispatches.size() == 1;
  Writer writer(first.op->templates, queue,
                queue == Queue::given_stream && is_alone && suits_table(first));
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) writer.write(dispatch);
  }
  return writer.text();
}

}  // namespace vectune
