#include "tuner/families/own/header.hpp"

#include <fmt/format.h>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/own/export_check.hpp"
#include "tuner/families/own/host_code.hpp"

namespace vectune {
namespace {

std::string public_functions(const std::vector<Offered>& offered, const std::string& detail) {
  std::string text;
  for (const auto& [result, name, parameters, call] : offered) {
    text += fmt::format(
        "[[maybe_unused]] static inline {} {}(\n    {}) {{\n  return {}::launches::{};\n}}\n\n",
        result, name, parameters, detail, call);
  }
  return text;
}

/// An axis such as N may be a macro of the file that includes the export.
std::string without_macros(const std::vector<std::string>& axes, std::string code) {
  for (const std::string& axis : axes) {
    if (axis == lowercase(axis)) continue;
    code = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n",
                       axis, code);
  }
  return code;
}

/// The copies of the user's code and the functions, in the namespace `space` and under a guard.
std::string definitions(const OwnKernel& own, const CopiesText& copies, const LaunchCode& launches,
                        const std::string& space) {
  const std::string code = copies.namespaces + without_macros(own.axes, launches.text);
  const std::string declarations = public_functions(launches.offered, space);
  std::string includes = "#include <cuda_runtime.h>\n";
  for (const DtypeFacts& dtype : dtype_table) {
    const std::string line = fmt::format("#include <{}>\n", dtype.cuda_header);
    if ((declarations + code).find(dtype.cuda_type) != std::string::npos &&
        (includes + copies.includes).find(line) == std::string::npos) {
      includes += line;
    }
  }
  const std::string id = fingerprint(declarations + code).substr(0, 8);
  return fmt::format(R"(#ifndef VECTUNE_EXPORT_{0}
#define VECTUNE_EXPORT_{0}

{1}

#include <atomic>
#include <initializer_list>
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
                     id, trim(copies.includes + includes), space, code,
                     without_macros(own.axes, public_functions(launches.offered, "detail_" + id)));
}

std::string introduction(const OwnKernel& own, const std::vector<Function>& functions,
                         const std::vector<Offered>& offered, const CopiesText& copies) {
  std::vector<std::string> lines = {
      fmt::format("The kernel{} {} of {}.", own.call.launches.size() > 1 ? "s" : "",
                  join(mapped(own.call.launches, &OwnLaunch::kernel), ", "), own.call.file),
      "",
      fmt::format("Written by vectune {}. Runs on the current device, and needs C++17 and CUDA 12 "
                  "or later.",
                  VECTUNE_VERSION)};
  append(lines, copies.remarks);
  for (const std::string& warning : scalar_warnings(own))
    lines.push_back("Warning: " + warning + '.');
  lines.emplace_back();
  for (const Operand& array : functions.front().op().operands) {
    if (array.is_scalar() || is_scratch(array)) continue;
    lines.push_back(fmt::format("{} has {} elements.{}", array.name, array.amount,
                                array.is_symbol ? " Set it first, on each device." : ""));
  }
  for (const Function& function : functions) {
    lines.emplace_back();
    append(lines, function.provenance());
  }
  for (const Offered& each : offered) {
    append(lines, {"", fmt::format("{} vectune::{}(", each.result, each.name),
                   fmt::format("    {});", each.parameters)});
  }
  return comment(lines);
}

}  // namespace

std::string own_header(const OwnKernel& own, const std::vector<Function>& functions,
                       const Warn& warn) {
  Copies copies(own.call);
  const LaunchCode launches = launch_code(own, functions, copies);
  const auto write = [&](const CopiesText& text) {
    return introduction(own, functions, launches.offered, text) + '\n' +
           definitions(own, text, launches, "vectune");
  };
  return checked_header(own, copies, functions, write, warn);
}

std::string own_references(const OwnKernel& own, const std::vector<Function>& functions) {
  OwnKernel reference = own;
  reference.constraints.clear();  // As in tuning, it is not held to the tuned kernel's.
  std::vector<Function> references = functions;
  for (Function& function : references) {
    function.dispatches.front().ranges = {{own.reference_settings()}};
    function.dispatches.front().models.clear();
  }
  Copies copies(own.reference_call());
  const LaunchCode launches = launch_code(reference, references, copies);
  const auto write = [&](const CopiesText& text) {
    return definitions(own, text, launches, "vectune_reference");
  };
  return checked_header(own, copies, references, write, [](const std::string&) {});
}

}  // namespace vectune
