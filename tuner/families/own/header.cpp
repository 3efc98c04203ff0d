#include "tuner/families/own/header.hpp"

#include <fmt/format.h>

#include <sstream>

#include "tuner/codegen/source_text.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

// Users overload these for their vector types, which in a namespace would hide the toolkit's.
constexpr std::string_view often_overloaded =
    "abs atomicAdd atomicMax atomicMin ceilf exp expf fabs fabsf floorf fma fmaf fmaxf fminf fmodf "
    "log logf make_float2 make_float3 make_float4 make_int2 make_int3 make_int4 make_uint2 "
    "make_uint3 make_uint4 max min pow powf rsqrtf sqrt sqrtf tanh tanhf";

/// The user's device code with no paths in it, and no names that another copy would share.
std::string portable_text(const UserSource& source, const std::vector<Macro>& macros) {
  std::string text;
  std::istringstream lines(source.device_text);
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("#line ") || (line.empty() && text.ends_with("\n\n"))) continue;
    // NVRTC expands a macro in this pragma, and nvcc does not.
    const bool unrolls = trim(line).starts_with("#pragma unroll");
    const std::vector<std::string> words = words_in(line);
    for (const auto& [name, value] : macros) {
      if (unrolls && contains(words, name)) line.replace(line.rfind(name), name.size(), value);
    }
    text += line + '\n';
  }
  for (std::size_t at = 0; (at = text.find("\"C\"", at)) != std::string::npos; ++at) {
    if (trim(std::string_view(text).substr(0, at)).ends_with("extern")) text.insert(at + 2, "++");
  }
  return std::string(trim(text)) + '\n';
}

/// The user's code under one set of macros, and the kernels that are taken from it.
struct Copy {
  std::string definitions;
  std::set<std::string> macros;
  std::vector<Macro> settings;
  std::vector<std::string> kernels;
};

/// The macros of the file that includes the export are put aside meanwhile.
std::string namespace_of(const UserSource& source, const Copy& copy, const std::string& name) {
  std::string before;
  std::string after;
  for (const std::string& macro : copy.macros) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", macro);
    // The toolkit's own, such as `__device__`, are defined by a source only where they are missing.
    if (!macro.starts_with("__") || copy.definitions.find(macro) != std::string::npos)
      before += fmt::format("#undef {}\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  std::string usings;
  for (const std::string& function : split(often_overloaded, ' ')) {
    if (source.identifiers.contains(function)) usings += fmt::format("using ::{};\n", function);
  }
  std::string kernels;
  for (std::size_t i = 0; i < copy.kernels.size(); ++i) {
    kernels +=
        fmt::format("inline auto vectune_kernel{}() {{ return &{}; }}\n", i + 1, copy.kernels[i]);
  }
  return fmt::format("namespace {0} {{\n{1}{2}{3}\n{4}\n{5}{6}}}  // namespace {0}\n\n", name,
                     usings, before, copy.definitions, portable_text(source, copy.settings),
                     kernels, after);
}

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
  Writer(const OwnKernel& own, const OwnLaunch& launch) : own_(own), launch_(launch) {}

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
    std::string text;
    for (std::size_t i = 0; i < copies_.size(); ++i)
      text += namespace_of(own_.source, copies_[i], fmt::format("source{}", i + 1));
    return fmt::format("{}namespace launches {{\n\n{}{}}}  // namespace launches\n", text,
                       templates.amalgamate(files_), dispatches_);
  }

 private:
  /// For each constraint that names `n`, but not `arch`.
  std::string refusals(const Config& config, const Workload& workload) const {
    // As in tuning, a reference kernel is not held to the tuned one's constraints.
    if (&launch_ != &own_.launch) return {};
    std::string text;
    for (const std::string& constraint : own_.constraints) {
      const std::vector<std::string> words = words_in(constraint);
      if (!contains(words, "n") || contains(words, "arch")) continue;
      text += fmt::format("!{} ? cudaErrorInvalidValue : ",
                          own_.quantities(config, {workload}).cpp_condition(constraint));
    }
    return text;
  }

  std::string kernel_of(const Config& config, Dtype dtype) {
    Copy copy{.macros = own_.source.macros, .settings = macros_of(own_, config, dtype)};
    // What a source hides from NVRTC was not tuned, and may need the headers that were left out.
    std::vector<Macro> as_tuned;
    if (own_.source.identifiers.contains("__CUDACC_RTC__")) as_tuned = {{"__CUDACC_RTC__", "1"}};
    for (const auto& macros : {as_tuned, own_.flags.macros, copy.settings}) {
      for (const Macro& macro : macros) {
        const std::string name = macro.name.substr(0, macro.name.find('('));
        if (copy.definitions.find("#define " + name + ' ') != std::string::npos)
          copy.definitions += fmt::format("#undef {}\n", name);
        copy.definitions += fmt::format("#define {} {}\n", macro.name, macro.value);
        copy.macros.insert(name);
      }
    }
    const std::size_t place = add_once(copies_, copy, &Copy::definitions);
    return fmt::format("source{}::vectune_kernel{}()", place + 1,
                       add_once(copies_[place].kernels, kernel_name(launch_, config, dtype)) + 1);
  }

  std::string launch_of(const Config& config, const Workload& workload) {
    const auto in_cpp = [&](std::vector<std::string> texts) {
      for (std::string& each : texts) each = own_.quantities(config, {workload}).cpp(each);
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
        kernel_of(config, workload.dtype), in_cpp(launch_.grid), in_cpp(launch_.block),
        in_cpp({launch_.shared}), join(arguments, ", "));
  }

  const OwnKernel& own_;
  const OwnLaunch& launch_;
  std::vector<std::string> files_ = {"own_launch.cuh"};
  std::vector<Copy> copies_;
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
                        const OwnLaunch& launch, const std::string& space) {
  Writer writer(own, launch);
  for (const Function& function : functions) writer.write(function);
  const std::string code = writer.text(functions.front().op().templates);

  const std::string declarations = public_functions(functions, space);
  std::string includes = "#include <cuda_runtime.h>\n";
  for (const DtypeFacts& dtype : dtype_table) {
    const std::string line = fmt::format("#include <{}>\n", dtype.cuda_header);
    if ((declarations + code).find(dtype.cuda_type) != std::string::npos &&
        (includes + own.source.includes).find(line) == std::string::npos) {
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
                     id, trim(includes + own.source.includes), space, code,
                     public_functions(functions, "detail_" + id));
}

std::string introduction(const OwnKernel& own, const std::vector<Function>& functions) {
  std::vector<std::string> lines = {
      fmt::format("The kernel {} of {}.", own.launch.kernel, own.file), "",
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
  return introduction(own, functions) + '\n' + definitions(own, functions, own.launch, "vectune");
}

std::string own_references(const OwnKernel& own, const std::vector<Function>& functions) {
  const Config config = own.reference_config.value_or(own.space.default_config);
  std::vector<Function> references = functions;
  for (Function& function : references) {
    function.dispatches.front().ranges = {{config}};
    function.dispatches.front().models.clear();
  }
  return definitions(own, references, own.reference_kernel.value_or(own.launch),
                     "vectune_reference");
}

}  // namespace vectune
