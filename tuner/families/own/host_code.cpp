#include "tuner/families/own/host_code.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/own/range_code.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

/// Each of the names in the pattern.
std::vector<std::string> each_as(const char* pattern, const std::vector<std::string>& names) {
  return mapped(names,
                [&](const std::string& name) { return fmt::format(fmt::runtime(pattern), name); });
}

/// "const float* a"
std::string declared(const Operand& operand, Dtype dtype, const std::string& name) {
  return fmt::format("{}{}{} {}", operand.role == Operand::Role::in ? "const " : "",
                     operand.cpp_type(dtype), operand.is_array() ? "*" : "", name);
}

/// Statements that set those of `sms` and `arch` that the code names.
std::string questions(const std::string& code, std::string_view on_error) {
  std::string text;
  for (const char* fact : {"sms", "arch"}) {
    const auto names_it = [&](const std::string& line) {
      return !line.starts_with("//") && contains(words_in(line), fact);
    };
    if (std::ranges::none_of(split(code, '\n'), names_it)) continue;
    text += fmt::format(
        "  Number {0};\n  if (const cudaError_t error = ask_{0}({0}); error) return {1};\n", fact,
        on_error);
  }
  return text;
}

/// In what it writes, a '_' after each argument's name keeps it from hiding anything.
class LaunchWriter {
 public:
  LaunchWriter(const OwnKernel& own, const std::vector<Function>& functions, Copies& copies)
      : own_(own), functions_(functions), op_(functions.front().op()), copies_(copies) {}

  LaunchCode write() {
    if (op_.has_scratch()) files_.emplace_back("own_workspace.cuh");
    for (const Function& function : functions_) {
      write_dispatch(function);
      if (op_.has_scratch()) write_workspace_bytes(function.name);
      for (const Operand& constant : constants()) write_setter(function, constant);
    }
    return {fmt::format("namespace launches {{\n\n{}{}{}}}  // namespace launches\n",
                        op_.templates.amalgamate(files_), join(setters_, ""), text_),
            offered_};
  }

 private:
  std::vector<Operand> constants() const { return filtered(own_.arguments, &Operand::is_symbol); }

  std::vector<Operand> scratch() const {
    return filtered(own_.arguments, [&](const Operand& each) {
      return is_scratch(each) && copies_.call().passes(each.name);
    });
  }

  /// False if an overload with the same parameters is there already.
  bool offer(const Offered& function) {
    const std::size_t before = offered_.size();
    const auto declaration = [](const Offered& each) { return each.name + '(' + each.parameters; };
    return add_once(offered_, function, declaration) == before;
  }

  void write_dispatch(const Function& function) {
    const Dispatch& dispatch = function.dispatches.front();
    std::vector<std::string> passed = parameter_names(op_);
    std::vector<std::string> outer;
    std::vector<std::string> inner;
    for (const Operand& each : op_.signature) {
      outer.push_back(declared(each, function.dtype(), passed[outer.size()]));
      inner.push_back((copies_.call().passes(each.name) ? "" : "[[maybe_unused]] ") +
                      declared(each, function.dtype(), each.name + '_'));
    }
    append(outer, each_as("size_t {}", own_.axes));
    append(inner, each_as("Number {}", own_.axes));
    append(passed, each_as("static_cast<long long>({})", own_.axes));
    if (op_.has_scratch()) {
      outer.emplace_back("void* workspace");
      inner.emplace_back(scratch().empty() ? "Workspace" : "Workspace workspace");
      passed.emplace_back("{workspace}");
    }
    const std::string name = "dispatch_" + name_of(function.dtype());
    offer({"cudaError_t", function.name, join(outer, ", ") + ", cudaStream_t stream = nullptr",
           fmt::format("{}({}, stream)", name, join(passed, ", "))});

    if (!dispatch.models.empty()) files_.emplace_back("models.cuh");
    const std::string choice = choice_of(dispatch);
    text_ += fmt::format("inline cudaError_t {}(\n    {}, cudaStream_t stream) {{\n{}{}{}{}}}\n\n",
                         name, join(inner, ", "), refusals(dispatch.workload),
                         model_lookup(dispatch), questions(choice, "error"), choice);
  }

  std::string refusals(const Workload& workload) const {
    // With several axes, one may be empty while there are still results to write.
    std::string if_empty = "cudaSuccess";
    if (own_.axes.size() > 1) {
      std::vector<std::string> empty;
      for (const Operand& each : filtered(own_.arguments, &Operand::is_written))
        add_once(empty, own_.quantities({}, {workload}).code(each.amount) + " == 0");
      if_empty =
          fmt::format("holds({}) ? cudaSuccess : cudaErrorInvalidValue", join(empty, " && "));
    }
    std::string text = fmt::format(
        "  if (holds({})) return {};\n  if (!holds({} && {} <= {})) return "
        "cudaErrorInvalidValue;\n",
        join(each_as("{} == 0", own_.axes), " || "), if_empty,
        join(each_as("{} > 0", own_.axes), " && "), join(own_.axes, " * "),
        own_.axes.size() == 1 ? max_size : max_product);
    for (const Operand& constant : constants()) {
      text += fmt::format("  if (const cudaError_t error = {}.require_set()) return error;\n",
                          constant_name(constant, workload.dtype));
    }
    return text;
  }

  /// Runs the first range that serves.
  std::string choice_of(const Dispatch& dispatch) {
    std::string text;
    for (const Dispatch::Range& range : dispatch.ranges) {
      const RangeCode code(own_, range, dispatch.workload, Language::cpp);
      const std::string condition = code.condition();
      const std::string indent = condition.empty() ? "  " : "    ";
      std::string body;
      for (const std::string& line : call_of(code, range.config, dispatch.workload.dtype))
        body += fmt::format("{}{}\n", indent, line);
      text += fmt::format("  // {}\n", to_string(range.config));
      if (condition.empty()) return text + body;
      text += fmt::format("  if (holds({})) {{\n{}  }}\n", condition, body);
    }
    return text + "  return cudaErrorInvalidValue;\n";
  }

  /// The lines of one config's call.
  std::vector<std::string> call_of(const RangeCode& code, const Config& config, Dtype dtype) {
    std::vector<std::string> lines = mapped(scratch(), [&](const Operand& each) {
      return fmt::format("const auto {}_ = workspace.take<{}>({});", each.name,
                         each.cpp_type(dtype), code.quantity(each.amount));
    });
    lines.emplace_back("return enqueue(stream,");
    for (const Operand& each : scratch()) {
      if (own_.zeroed.contains(each.name))
        lines.push_back(
            fmt::format("    zero_fill({}_, {}),", each.name, code.quantity(each.amount)));
    }
    const auto argument = [&](const std::string& name) -> std::string {
      const Operand& each = own_.argument(name);
      if (is_null(each)) return "nullptr";
      if (each.is_array() || each.amount.empty()) return name + '_';
      return fmt::format("Whole<{}>{{{}}}", each.cpp_type(dtype), code.quantity(each.amount));
    };
    const std::vector<OwnLaunch>& launches = copies_.call().launches;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const OwnLaunch& launch = launches[i];
      std::vector<std::string> rest = {"/*shared=*/" + code.quantity(launch.shared)};
      append(rest, mapped(launch.arguments, argument));
      append(
          lines,
          {fmt::format("    launch{}({},", launch.cooperative ? "</*Cooperative=*/true>" : "",
                       copies_.kernel(i, config, dtype)),
           fmt::format("        /*grid=*/{{{}}}, /*block=*/{{{}}},", code.quantities(launch.grid),
                       code.quantities(launch.block)),
           fmt::format("        {}){}", join(rest, ", "), i + 1 < launches.size() ? "," : ");")});
    }
    return lines;
  }

  /// The most that any config of any overload takes, whichever the axes choose.
  void write_workspace_bytes(const std::string& function_name) {
    const std::string name = fmt::format("workspace_bytes{}", offered_.size());
    if (!offer({"size_t", function_name + "_workspace_bytes",
                join(each_as("size_t {}", own_.axes), ", "),
                fmt::format("{}({})", name,
                            join(each_as("static_cast<long long>({})", own_.axes), ", "))})) {
      return;
    }
    std::vector<std::string> totals;
    for (const Function& function : functions_) {
      const Dispatch& dispatch = function.dispatches.front();
      if (function.name != function_name || scratch().empty()) continue;
      for (const Dispatch::Range& range : dispatch.ranges) {
        const RangeCode code(own_, range, dispatch.workload, Language::cpp);
        const auto room = [&](const Operand& each) {
          return fmt::format("room<{}>({})", each.cpp_type(function.dtype()),
                             code.quantity(each.amount));
        };
        add_once(totals, join(mapped(scratch(), room), " + "));
      }
    }
    const std::string answer =
        fmt::format("  return largest({{{}}});\n", join(totals, ",\n      "));
    text_ += fmt::format("inline size_t {}({}) {{\n{}{}}}\n\n", name,
                         join(each_as("[[maybe_unused]] Number {}", own_.axes), ", "),
                         questions(answer, "0"), answer);
  }

  static std::string constant_name(const Operand& constant, Dtype dtype) {
    return fmt::format("constant_{}_{}", constant.name, name_of(constant.dtype(dtype)));
  }

  /// Functions of several dtypes may share a copy of the code, so one setter serves them all.
  void write_setter(const Function& owner, const Operand& constant) {
    const std::string name = constant_name(constant, owner.dtype());
    const std::string data = declared(constant, owner.dtype(), "data");
    offer({"cudaError_t", fmt::format("{}_set_{}", owner.name, constant.name),
           data + ", cudaStream_t stream = nullptr", fmt::format("set_{}(data, stream)", name)});
    std::vector<std::string> finders;
    for (const Function& function : functions_) {
      const Dtype dtype = function.dtype();
      if (constant_name(constant, dtype) != name) continue;
      for (const Dispatch::Range& range : function.dispatches.front().ranges) {
        if (contains(constants_of(own_, copies_.call()), constant.name))
          add_once(finders, copies_.constant(variable_name(own_, constant.name, dtype),
                                             range.config, dtype));
      }
    }
    add_once(files_, std::string("own_constant.cuh"));
    add_once(setters_,
             fmt::format(
                 R"(Constant {0};

inline cudaError_t set_{0}({1}, cudaStream_t stream) {{
  return {0}.set({{{2}}}, data, {3} * sizeof *data, stream);
}}

)",
                 name, data, join(finders, ", "),
                 own_.quantities({}, {owner.dispatches.front().workload}).value(constant.amount)));
  }

  const OwnKernel& own_;
  const std::vector<Function>& functions_;
  const Op& op_;
  Copies& copies_;
  std::vector<std::string> files_ = {"own_launch.cuh"};
  std::vector<std::string> setters_;
  std::string text_;
  std::vector<Offered> offered_;
};

}  // namespace

LaunchCode launch_code(const OwnKernel& own, const std::vector<Function>& functions,
                       Copies& copies) {
  return LaunchWriter(own, functions, copies).write();
}

}  // namespace vectune
