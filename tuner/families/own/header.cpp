#include "tuner/families/own/header.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/own/copies.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

/// "const float* a, float alpha, float* b", under these names.
std::string declared(const Function& function, const std::vector<std::string>& names) {
  std::vector<std::string> parameters;
  for (const Operand& each : function.op().signature) {
    parameters.push_back(fmt::format("{}{}{} {}", each.role == Operand::Role::in ? "const " : "",
                                     each.cpp_type(function.dtype()), each.is_array() ? "*" : "",
                                     names[parameters.size()]));
  }
  return join(parameters, ", ");
}

std::string parameters_of(const Function& function) {
  return declared(function, parameter_names(function.op())) +
         ", size_t n, cudaStream_t stream = nullptr";
}

/// Writes the copies of the user's code, and for each function a dispatch that launches from them.
class Writer {
 public:
  Writer(const OwnKernel& own, const OwnCall& call)
      : own_(own), call_(call), launch_(call.launches.front()), copies_(own, call) {}

  std::string includes() const { return copies_.includes(); }

  void write(const Function& function) {
    const Dispatch& dispatch = function.dispatches.front();
    // The '_' keeps them from hiding what the quantities call.
    const auto names =
        mapped(function.op().signature, [](const Operand& each) { return each.name + '_'; });
    dispatches_ += fmt::format(
        "inline cudaError_t dispatch_{}(\n    {}, long long n, cudaStream_t stream) {{\n"
        "  if (n == 0) return cudaSuccess;\n"
        "  if (n < 0 || n > {}) return cudaErrorInvalidValue;\n",
        name_of(function.dtype()), declared(function, names), max_size);
    dispatches_ += model_lookup(dispatch);
    if (!dispatch.models.empty()) files_.emplace_back("models.cuh");
    for (const Dispatch::Range& range : dispatch.ranges) {
      dispatches_ += fmt::format("  // {}\n  {}return {}{};\n", to_string(range.config),
                                 guard_of(range, "n"), refusals(range.config, dispatch.workload),
                                 launch_of(range.config, dispatch.workload));
    }
    dispatches_ += "}\n\n";
  }

  /// The launches have a namespace beside the user's, whose `min` is not theirs.
  std::string text(const Templates& templates) const {
    return fmt::format("{}namespace launches {{\n\n{}{}}}  // namespace launches\n", copies_.text(),
                       templates.amalgamate(files_), dispatches_);
  }

 private:
  /// For each constraint that names `n`, but not `arch`.
  std::string refusals(const Config& config, const Workload& workload) const {
    // As in tuning, a reference kernel is not held to the tuned one's constraints.
    if (&call_ != &own_.call) return {};
    std::string text;
    for (const std::string& constraint : own_.constraints) {
      const std::vector<std::string> words = words_in(constraint);
      if (!contains(words, "n") || contains(words, "arch")) continue;
      text += fmt::format("!{} ? cudaErrorInvalidValue : ",
                          own_.quantities(config, {workload}).condition(constraint));
    }
    return text;
  }

  std::string launch_of(const Config& config, const Workload& workload) {
    const auto in_cpp = [&](std::vector<std::string> texts) {
      for (std::string& each : texts) each = own_.quantities(config, {workload}).code(each);
      return join(texts, ", ");
    };
    std::vector<std::string> arguments;
    for (const Operand& argument : own_.arguments) {
      arguments.push_back(argument.is_array() || argument.amount.empty()
                              ? argument.name + '_'
                              : fmt::format("Whole<{}>{{{}}}", argument.cpp_type(workload.dtype),
                                            in_cpp({argument.amount})));
    }
    return fmt::format(
        "launch(\n      {}, /*grid=*/{{{}}},\n      /*block=*/{{{}}}, /*shared=*/{}, stream, {})",
        copies_.kernel(0, config, workload.dtype), in_cpp(launch_.grid), in_cpp(launch_.block),
        in_cpp({launch_.shared}), join(arguments, ", "));
  }

  const OwnKernel& own_;
  const OwnCall& call_;
  const OwnLaunch& launch_;
  std::vector<std::string> files_ = {"own_launch.cuh"};
  Copies copies_;
  std::string dispatches_;
};

std::string public_functions(const std::vector<Function>& functions, const std::string& detail) {
  std::string text;
  for (const Function& function : functions) {
    text += fmt::format(R"([[maybe_unused]] static inline cudaError_t {}(
    {}) {{
  return {}::launches::dispatch_{}({}, static_cast<long long>(n), stream);
}}

)",
                        function.name, parameters_of(function), detail, name_of(function.dtype()),
                        join(parameter_names(function.op()), ", "));
  }
  return text;
}

/// The functions in the namespace `space`, under an include guard.
std::string definitions(const OwnKernel& own, const std::vector<Function>& functions,
                        const OwnCall& call, const std::string& space) {
  Writer writer(own, call);
  for (const Function& function : functions) writer.write(function);
  const std::string code = writer.text(functions.front().op().templates);

  const std::string declarations = public_functions(functions, space);
  std::string includes = "#include <cuda_runtime.h>\n";
  for (const DtypeFacts& dtype : dtype_table) {
    const std::string line = fmt::format("#include <{}>\n", dtype.cuda_header);
    if ((declarations + code).find(dtype.cuda_type) != std::string::npos &&
        (includes + writer.includes()).find(line) == std::string::npos) {
      includes += line;
    }
  }
  const std::string id = fingerprint(declarations + code).substr(0, 8);
  return fmt::format(R"(#ifndef VECTUNE_EXPORT_{0}
#define VECTUNE_EXPORT_{0}

{1}

#include <atomic>
#include <type_traits>

// Each source file gets its own copy of the kernels, and need not use them all.
#pragma nv_diagnostic push
#pragma nv_diag_suppress declared_but_not_referenced
namespace {2} {{
namespace detail_{0} {{
namespace {{

{3}
}}  // namespace
}}  // namespace detail_{0}

{4}}}  // namespace {2}
#pragma nv_diagnostic pop

#endif
)",
                     id, trim(includes + writer.includes()), space, code,
                     public_functions(functions, "detail_" + id));
}

std::string introduction(const OwnKernel& own, const std::vector<Function>& functions) {
  std::vector<std::string> lines = {
      fmt::format("The kernel {} of {}.", own.call.launches.front().kernel, own.call.file), "",
      fmt::format("Written by vectune {}. Runs on the current device, and needs C++17 and CUDA 12 "
                  "or later.",
                  VECTUNE_VERSION)};
  if (!own.flags.options.empty()) {
    lines.push_back("Tuned with flags that a header cannot carry, so build it with them: " +
                    join(own.flags.options, " "));
  }
  lines.emplace_back();
  for (const Operand& array : own.arguments) {
    if (array.is_array())
      lines.push_back(fmt::format("{} has {} elements.", array.name, array.amount));
  }
  for (const Function& function : functions) {
    lines.insert(lines.end(), {"", fmt::format("cudaError_t vectune::{}(", function.name),
                               fmt::format("    {});", parameters_of(function)), ""});
    append(lines, function.provenance());
  }
  return comment(lines);
}

}  // namespace

std::string own_header(const OwnKernel& own, const std::vector<Function>& functions) {
  return introduction(own, functions) + '\n' + definitions(own, functions, own.call, "vectune");
}

std::string own_references(const OwnKernel& own, const std::vector<Function>& functions) {
  const Config config = own.reference_config.value_or(own.space.default_config);
  std::vector<Function> references = functions;
  for (Function& function : references) {
    function.dispatches.front().ranges = {{config}};
    function.dispatches.front().models.clear();
  }
  return definitions(own, references, own.reference ? *own.reference : own.call,
                     "vectune_reference");
}

}  // namespace vectune
