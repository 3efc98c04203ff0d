#include "src/export/self_test.hpp"

#include <fmt/format.h>

#include "tuner/check/data.hpp"
#include "tuner/check/probe.hpp"
#include "tuner/measure/method.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  replace_all(text, from, to);
  return text;
}

/// The tuner's checks are device code. Here the formats serve both sides, and the reference the
/// host.
std::string harness(const Templates& templates) {
  const std::string formats = templates.amalgamate({"formats.cuh"});
  const std::size_t reference_end = templates.amalgamate({"reference.cuh"}).size();
  const std::string all = templates.amalgamate({"reference.cuh", "self_test.cuh"});
  return replaced(formats, "__device__", "__host__ __device__") +
         replaced(all.substr(formats.size(), reference_end - formats.size()), "__device__ ", "") +
         all.substr(reference_end);
}

std::string text_of(Format format) {
  return fmt::format("Format{{{}, {}}}", format.bytes, format.fraction_bits);
}

std::string text_of(Data data) {
  return fmt::format("Data{{{:#x}, {:#x}, {}}}", data.keep, data.set, data.telescoping);
}

std::string array_text(std::string_view name, Dtype dtype, std::string_view elements, bool read,
                       bool written, Data data, double tolerance = -1) {
  return fmt::format("      {{\"{}\", {}, {}, /*read=*/{}, /*written=*/{},\n       {}, {}}},\n",
                     name, text_of(format_of(dtype)), elements, read, written, text_of(data),
                     tolerance);
}

std::string scalar_text(const Op& op, const Operand& scalar, const Workload& workload) {
  const double value = scalar.timed_value.value_or(
      timed_scalar(index_in(op.formula.scalar_names, scalar.name), workload.dtype));
  return fmt::format(
      "static_cast<{}>({})", scalar.cpp_type(workload.dtype),
      scalar.amount.empty() ? fmt::format("{}", value) : op.cpp_amount(scalar, workload));
}

/// Sets the test's program. `arrays` has the names of the test's.
std::string program_text(const Op& op, const Workload& workload,
                         const std::vector<std::string>& arrays) {
  const Program program = program_of(op, workload.dtype);
  std::string text = "  test.program = program_of({\n";
  for (int i = 0; i < program.length; ++i) {
    const Instruction& step = program.code[i];
    const Operand* scalar = scalar_at(op, i);
    const std::string number = scalar == nullptr ? fmt::format("{:#}", step.number)
                                                 : fmt::format("static_cast<double>({})",
                                                               scalar_text(op, *scalar, workload));
    text += fmt::format("      {{Operation({}), {}, {{{}}}, {}, {}}},\n",
                        static_cast<int>(step.operation), step.to, fmt::join(step.from, ", "),
                        step.arity, number);
  }
  const auto places = [&](bool (Operand::*has_role)() const) {
    const auto place_of = [&](const std::string& name) {
      return std::to_string(index_in(arrays, name));
    };
    return join(mapped(arrays_behind(op, has_role), place_of), ", ");
  };
  return text + fmt::format(R"(  }}, {{{}}});
  test.program.inputs = {};
  test.program.shape = Program::Shape({});
  test.program.working = {};
  test.program.fast_math = {};
  test.program.any_order = {};
  test.in = {{{}}};
  test.out = {{{}}};
)",
                            fmt::join(program.result, program.result + program.outputs, ", "),
                            program.inputs, static_cast<int>(program.shape),
                            text_of(program.working), program.fast_math, program.any_order,
                            places(&Operand::is_read), places(&Operand::is_written));
}

/// The body of a function that makes the `Test` of one dispatch at `n`.
std::string test_body(const std::string& name, const Dispatch& dispatch) {
  const Op& op = *dispatch.op;
  const Workload& workload = dispatch.workload;
  const Dtype dtype = workload.dtype;
  const CacheFacts& cache = facts_of(workload.cache);
  const bool by_tolerance = op.check(dtype).by_tolerance;
  const std::vector<Data> data = timing_data(op, dtype, most_calls_in_a_row(workload.cache));
  std::vector<std::string> names;
  std::vector<std::string> passed;
  std::string arrays;
  for (const Operand& each : op.signature) {
    passed.push_back(each.is_scalar() ? scalar_text(op, each, workload)
                                      : fmt::format("static_cast<{}*>(arrays[{}].start)",
                                                    each.cpp_type(dtype), names.size()));
    if (each.is_scalar()) continue;
    names.push_back(each.name);
    arrays += array_text(each.name, each.dtype(dtype), op.cpp_amount(each, workload),
                         each.is_read(), each.is_written(), data[op.array_index(each.name)],
                         by_tolerance ? tolerance_of(op, each, dtype) : -1);
  }
  std::string label = name.ends_with(name_of(dtype)) ? name : name + ' ' + name_of(dtype);
  if (op.variant) {
    passed.insert(passed.begin() + 1, std::to_string(op.variant->value));
    label += fmt::format(" {} = {}", op.variant->parameter, op.variant->value);
  }
  passed.emplace_back("size");
  if (op.has_scratch()) {
    passed.push_back(fmt::format("arrays[{}].start", names.size()));
    arrays += array_text("workspace", Dtype::i32,
                         fmt::format("cdiv(::vectune::{}_workspace_bytes({}n), 4)", name,
                                     op.variant ? passed[1] + ", " : ""),
                         false, false, {});
  }
  const auto call = [&](const char* member, const char* space) {
    return fmt::format(
        "  test.{} = [](const Arrays& arrays, long long size, cudaStream_t stream) {{\n"
        "    return ::{}::{}(\n        {}, stream);\n  }};\n",
        member, space, name, join(passed, ",\n        "));
  };

  return fmt::format("  Test test{{\"{}\", n, /*warm=*/{}}};\n  test.arrays = {{\n{}  }};\n", label,
                     cache.keeps_arrays(), arrays) +
         call("call", "vectune") +
         (op.formula.nodes.empty() ? call("reference", "vectune_reference")
                                   : program_text(op, workload, names)) +
         (by_tolerance ? ""
                       : fmt::format("  test.special = {};\n",
                                     text_of(hardest_data(op, dtype, data.front()))));
}

}  // namespace

std::string self_test(const std::vector<Function>& functions,
                      const std::vector<std::uint64_t>& sizes) {
  const Op& op = functions.front().op();
  std::string tests;
  std::vector<std::string> names;
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) {
      if (dispatch.provenance.empty()) continue;
      names.push_back(fmt::format("test{}", names.size() + 1));
      tests += fmt::format("inline Test {}(long long n) {{\n{}  return test;\n}}\n\n", names.back(),
                           test_body(function.name, dispatch));
    }
  }
  return fmt::format(
      R"(
// The self-test: `nvcc -x cu -arch=native THIS_FILE && ./a.out [N...]` checks and times the export.
// Define VECTUNE_NO_SELF_TEST to leave it out.
#ifndef VECTUNE_NO_SELF_TEST
#define VECTUNE_NO_SELF_TEST

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

{}namespace vectune_self_test {{

{}{}}}  // namespace vectune_self_test

int main(int argc, char** argv) {{
  using namespace vectune_self_test;
  return run_tests(argc, argv, {{{}}}, /*ragged_n=*/{},
                   {{{}}});
}}

#endif
)",
      op.reference_header(functions), harness(op.templates), tests, fmt::join(sizes, ", "),
      op.is_general ? ragged_n - ragged_n % op.size_multiple : 0, join(names, ", "));
}

}  // namespace vectune
