#include "src/export/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/export/own_header.hpp"
#include "src/export/signature.hpp"
#include "tuner/core/text.hpp"
#include "tuner/kernel/code.hpp"
#include "tuner/measure/probing.hpp"
#include "tuner/op/own_op.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

/// The text of each scalar's value, by its name.
using Scalars = std::map<std::string, std::string>;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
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

std::string own_array(const OwnKernel& own, const OwnArgument& array, const Workload& workload) {
  const Dtype dtype = dtype_of(array, workload.dtype);
  return array_text(array.name, dtype,
                    cpp_text(own, array.amount, own.space.default_config, workload), array.read,
                    array.written, own_data(dtype), tolerance_of(own, dtype));
}

std::string built_in_array(const Op& op, const Argument& array, const Workload& workload) {
  std::string elements = op.kind == Op::Kind::sum && array.output ? "1" : "n";
  if (op.kind == Op::Kind::sum_rows && array.input) {
    elements = fmt::format(
        "{} / {}", rows_bytes(op.row_sum, workload.dtype, std::to_string(op.row_sum.rows), "n"),
        element_bytes(workload.dtype));
  }
  return array_text(array.name, workload.dtype, elements, array.input.has_value(),
                    array.output.has_value(), timing_data({workload, 1}));
}

Scalars scalars_of(const Op& op, const Workload& workload) {
  Scalars scalars;
  const auto add = [&](const std::string& name, const std::string& type, const auto& value) {
    scalars[name] = fmt::format("static_cast<{}>({})", type, value);
  };
  if (!op.own) {
    for (const Argument& each : op.arguments) {
      if (each.scalar)
        add(each.name, real_type(workload.dtype), timed_scalar(*each.scalar, workload.dtype));
    }
    return scalars;
  }
  for (const OwnArgument& each : op.own->arguments) {
    if (each.is_array()) continue;
    add(each.name, c_type(each, workload.dtype),
        each.amount.empty()
            ? fmt::format("{}", each.timed_value)
            : cpp_text(*op.own, each.amount, op.own->space.default_config, workload));
  }
  return scalars;
}

/// Sets the test's program to that of `checked`, an op in the names of `arrays` and `scalars`.
std::string program_text(const Op& checked, Dtype dtype, const std::vector<std::string>& arrays,
                         const Scalars& scalars) {
  const Program program = program_of({checked.key, dtype});
  const Formula& formula = op_of({checked.key}).formula;
  std::string text = "  test.program = program_of({\n";
  for (int i = 0; i < program.length; ++i) {
    const Instruction& step = program.code[i];
    std::string number = fmt::format("{:#}", step.number);
    for (const Argument& each : checked.arguments) {
      if (step.operation == Operation::scalar && each.scalar == formula.nodes[i].index)
        number = fmt::format("static_cast<double>({})", scalars.at(each.name));
    }
    text += fmt::format("      {{Operation({}), {}, {{{}}}, {}, {}}},\n",
                        static_cast<int>(step.operation), step.to, fmt::join(step.from, ", "),
                        step.arity, number);
  }
  const auto places = [&](std::optional<int> Argument::*slot) {
    std::vector<std::ptrdiff_t> list;
    for (const Argument& each : checked.arguments) {
      const std::optional<int> place = each.*slot;
      if (!place) continue;
      list.resize(std::max<std::size_t>(list.size(), *place + 1));
      list[*place] = std::ranges::find(arrays, each.name) - arrays.begin();
    }
    return fmt::format("{}", fmt::join(list, ", "));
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
                            places(&Argument::input), places(&Argument::output));
}

/// The body of a function that makes the `Test` of one dispatch at `n`.
std::string test_body(const std::string& name, const Dispatch& dispatch) {
  const Op& op = dispatch.op;
  const Workload& workload = dispatch.workload;
  const Scalars scalars = scalars_of(op, workload);
  std::vector<std::string> names;
  std::vector<std::string> passed;
  std::string arrays;
  for (const Argument& each : op.arguments) {
    if (scalars.contains(each.name)) {
      passed.push_back(scalars.at(each.name));
      continue;
    }
    const OwnArgument array = op.own ? own_argument(op, each) : OwnArgument{.read = true};
    passed.push_back(fmt::format("static_cast<{}*>(arrays[{}].start)",
                                 c_type(array, workload.dtype), names.size()));
    names.push_back(each.name);
    arrays += op.own ? own_array(*op.own, array, workload) : built_in_array(op, each, workload);
  }
  const std::string k = op.kind == Op::Kind::sum_rows ? std::to_string(op.row_sum.rows) : "";
  if (!k.empty()) passed.insert(passed.begin() + 1, k);
  passed.emplace_back("size");
  if (needs_workspace(op)) {
    passed.push_back(fmt::format("arrays[{}].start", names.size()));
    arrays += array_text(
        "workspace", Dtype::i32,
        fmt::format("cdiv(::vectune::{}_workspace_bytes({}n), 4)", name, k.empty() ? k : k + ", "),
        false, false, {});
  }
  const auto call = [&](const char* member, const char* space) {
    return fmt::format(
        "  test.{} = [](const Arrays& arrays, long long size, cudaStream_t stream) {{\n"
        "    return ::{}::{}(\n        {}, stream);\n  }};\n",
        member, space, name, join(passed, ",\n        "));
  };

  const std::string text = fmt::format(
      "  Test test{{\"{}{}\", n, /*warm=*/{}}};\n  test.arrays = {{\n{}  }};\n{}",
      name.ends_with(name_of(workload.dtype)) ? name : name + ' ' + name_of(workload.dtype),
      k.empty() ? k : " k = " + k, workload.cache == Cache::warm, arrays, call("call", "vectune"));
  if (!op.own) {
    return text + program_text(op, workload.dtype, names, scalars) +
           fmt::format("  test.special = {};\n",
                       text_of(hardest_data(workload, timing_data({workload, 1}))));
  }
  return text + (op.own->check.empty()
                     ? call("reference", "vectune_reference")
                     : program_text(check_op(*op.own), check_dtype(*op.own, workload.dtype), names,
                                    scalars));
}

/// Odd and more than a tile, but producers take whole vectors. A user's kernel need take no size
/// that was not tuned.
int ragged_size(const Op& op) {
  if (op.own) return 0;
  return op.row_sum.producers == RowSum::Producers::none ? 70'003 : 70'000;
}

}  // namespace

std::string self_test(const Templates& templates, const std::vector<Function>& functions,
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
      op.own && op.own->check.empty() ? own_references(templates, functions) + '\n' : "",
      harness(templates), tests, fmt::join(sizes, ", "), ragged_size(op), join(names, ", "));
}

}  // namespace vectune
