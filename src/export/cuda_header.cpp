#include "src/export/cuda_header.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "src/export/dispatch_code.hpp"
#include "src/export/signature.hpp"
#include "src/export/source_text.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/code.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

const char* header_of(Dtype dtype) {
  if (dtype == Dtype::f16) return "cuda_fp16.h";
  return dtype == Dtype::bf16 ? "cuda_bf16.h" : "cuda_runtime.h";
}

/// A parameter list from after its opening bracket, as indented lines.
std::vector<std::string> wrapped(const std::vector<std::string>& parameters) {
  constexpr std::size_t width = 92;
  std::vector<std::string> lines;
  for (const std::string& parameter : parameters) {
    if (lines.empty() || lines.back().size() + parameter.size() > width) lines.emplace_back("   ");
    lines.back() += ' ' + parameter + (&parameter == &parameters.back() ? ")" : ",");
  }
  return lines;
}

std::vector<std::string> parameter_lines(const Function& function) {
  std::vector<std::string> parameters =
      declared_parameters(function.op(), function.dtype(), cuda_type(function.dtype()));
  if (function.op().kind == Op::Kind::sum_rows) parameters.insert(parameters.begin() + 1, "int k");
  parameters.emplace_back("cudaStream_t stream = nullptr");
  return wrapped(parameters);
}

std::string workspace_parameters(const Function& function) {
  return function.op().kind == Op::Kind::sum ? "size_t /*n*/" : "int k, size_t n";
}

std::string workspace_function(const Function& function) {
  const Op& op = function.op();
  if (!needs_workspace(op)) return {};
  return fmt::format(
      "[[maybe_unused]] static inline size_t {}_workspace_bytes({}) {{\n  return {};\n}}\n\n",
      function.name, workspace_parameters(function),
      op.kind == Op::Kind::sum
          ? std::to_string(workspace_bytes({function.dispatches.front().workload}))
          : rows_bytes(op.row_sum, function.dtype(), "static_cast<size_t>(k)", "n"));
}

std::string body_of(const Function& function, const std::string& detail) {
  const std::string arrays = arrays_initializer(function.op());
  const auto qualified = [&](const Dispatch& each) { return detail + "::" + op_struct_name(each); };
  if (function.op().kind != Op::Kind::sum_rows) {
    return fmt::format("  return {0}::dispatch({0}::Arrays<{1}>{2}, stream);\n", detail,
                       qualified(function.dispatches.front()), arrays);
  }
  std::string cases;
  for (const Dispatch& each : function.dispatches)
    cases +=
        fmt::format("    case {}: return run({}{{}});\n", each.op.row_sum.rows, qualified(each));
  return fmt::format(R"(  const auto run = [&](auto op) {{
    return {0}::dispatch({0}::Arrays<decltype(op)>{1}, stream);
  }};
  switch (k) {{
{2}    default: return cudaErrorInvalidValue;
  }}
)",
                     detail, arrays, cases);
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
      comment(what_it_computes(op)) +
      fmt::format(R"(//
// Written by vectune {}. Runs on the current device, and needs C++17 and CUDA 12 or later.
// Correct on any GPU from sm_75 and under any compiler flags; for the speeds below, build for the
// GPU that they name. The arrays may start at any element.
// {} with an output returns cudaErrorInvalidValue.
)",
                  VECTUNE_VERSION,
                  op.kind == Op::Kind::expression ? "An output may be an input. Any other overlap"
                                                  : "Any overlap");
  for (const Function& function : functions) {
    std::vector<std::string> lines = {"", fmt::format("cudaError_t vectune::{}(", function.name)};
    for (const std::string& line : parameter_lines(function)) lines.push_back(line);
    lines.back() += ';';
    if (needs_workspace(op)) {
      lines.push_back(fmt::format("size_t vectune::{}_workspace_bytes({});", function.name,
                                  workspace_parameters(function)));
    }
    lines.emplace_back();
    text += comment(lines) + comment(function.provenance());
  }
  return text;
}

}  // namespace

std::string cuda_header(const Templates& templates, const std::vector<Function>& functions) {
  std::set<std::string> includes = {"cuda_runtime.h"};
  std::string declarations;
  for (const Function& function : functions) {
    includes.insert(header_of(function.dtype()));
    declarations += public_function(function, "");
  }
  const std::string code = dispatch_code(templates, functions, Queue::given_stream);

  // Named by content, so that two different exports share no symbol.
  const std::string id = fingerprint(declarations + code).substr(0, 8);
  const std::string detail = "detail_" + id;
  declarations.clear();
  std::set<std::string> names;  // With --name they are overloads, which share a workspace's size.
  for (const Function& function : functions) {
    if (names.insert(function.name).second) declarations += workspace_function(function);
    declarations += public_function(function, detail);
  }

  return fmt::format(R"({0}
#ifndef VECTUNE_EXPORT_{1}
#define VECTUNE_EXPORT_{1}

#include <{2}>

#include <atomic>

namespace vectune {{
namespace {3} {{

{4}}}  // namespace {3}

{5}}}  // namespace vectune

#endif
)",
                     introduction(functions), id, fmt::join(includes, ">\n#include <"), detail,
                     code, declarations);
}

}  // namespace vectune
