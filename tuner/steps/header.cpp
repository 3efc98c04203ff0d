#include <fmt/format.h>

#include <set>

#include "tuner/codegen/header_text.hpp"
#include "tuner/codegen/source_text.hpp"
#include "tuner/steps/dispatch_code.hpp"
#include "tuner/steps/fold.hpp"
#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

/// From after the opening bracket. They leave room to be repeated in a comment.
std::vector<std::string> parameter_lines(const Function& function) {
  std::vector<std::string> parameters =
      declared_parameters(function.op(), function.dtype(), cuda_type(function.dtype()));
  if (const auto& variant = function.op().variant)
    parameters.insert(parameters.begin() + 1, "int " + variant->parameter);
  parameters.emplace_back("cudaStream_t stream = nullptr");
  return wrapped("    ", parameters, ")", 94);
}

HostCode host_code_of(const Function& function) {
  return stepped(function.op()).host_code(function.dtype());
}

std::string workspace_function(const Function& function) {
  if (!function.op().has_scratch()) return {};
  const HostCode host = host_code_of(function);
  return fmt::format(
      "[[maybe_unused]] static inline size_t {}_workspace_bytes({}) {{\n  return {};\n}}\n\n",
      function.name, host.scratch_parameters, host.scratch_bytes);
}

std::string body_of(const Function& function, const std::string& detail) {
  const std::string arrays = arrays_initializer(function.op());
  const auto qualified = [&](const Dispatch& each) { return detail + "::" + op_struct_name(each); };
  const std::optional<Variant>& variant = function.op().variant;
  if (!variant) {
    return fmt::format("  return {0}::dispatch({0}::Arrays<{1}>{2}, stream);\n", detail,
                       qualified(function.dispatches.front()), arrays);
  }
  std::string cases;
  int value = 0;
  for (const Dispatch& each : function.dispatches)
    cases += fmt::format("    case {}: return run({}{{}});\n", ++value, qualified(each));
  return fmt::format(R"(  const auto run = [&](auto op) {{
    return {0}::dispatch({0}::Arrays<decltype(op)>{1}, stream);
  }};
  switch ({3}) {{
{2}    default: return cudaErrorInvalidValue;
  }}
)",
                     detail, arrays, cases, variant->parameter);
}

std::string public_function(const Function& function, const std::string& detail) {
  return fmt::format(R"([[maybe_unused]] static inline cudaError_t {}(
{} {{
  using Element = {}::{}::Element;
{}}}

)",
                     function.name, join(parameter_lines(function), "\n"), detail,
                     type_struct(function.dtype()), body_of(function, detail));
}

std::string introduction(const std::vector<Function>& functions) {
  const Op& op = functions.front().op();
  std::string text =
      comment(host_code_of(functions.front()).summary) +
      comment(header_promises(op.is_pointwise ? "An output may be an input. Any other overlap"
                                              : "Any overlap"));
  for (const Function& function : functions) {
    std::vector<std::string> lines = {"", fmt::format("cudaError_t vectune::{}(", function.name)};
    append(lines, parameter_lines(function));
    lines.back() += ';';
    if (op.has_scratch()) {
      lines.push_back(fmt::format("size_t vectune::{}_workspace_bytes({});", function.name,
                                  host_code_of(function).scratch_parameters));
    }
    lines.emplace_back();
    text += comment(lines) + comment(function.provenance());
  }
  return text;
}

}  // namespace

std::string SteppedOp::header(const std::vector<Function>& functions, const Warn&) const {
  std::set<std::string_view> includes;
  for (const Function& function : functions)
    includes.insert(facts_of(function.dtype()).cuda_header);
  const std::string code = dispatch_code(functions, Queue::given_stream);
  return header_text(introduction(functions), includes, code, [&](const std::string& detail) {
    std::string declarations;
    std::set<std::string> names;  // With --name they are overloads, which share a workspace's size.
    for (const Function& function : functions) {
      if (names.insert(function.name).second) declarations += workspace_function(function);
      declarations += public_function(function, detail);
    }
    if (code.find("void* workspace;") == std::string::npos)
      replace_all(declarations, ", nullptr, {}}", "}");
    return declarations;
  });
}

}  // namespace vectune
