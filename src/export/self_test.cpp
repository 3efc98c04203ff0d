#include "src/export/self_test.hpp"

#include <fmt/format.h>

#include <cmath>

#include "src/export/test_data.hpp"
#include "tuner/check/data.hpp"
#include "tuner/check/probe.hpp"
#include "tuner/measure/method.hpp"
#include "tuner/op/pattern.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t ragged_rows = 19;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  replace_all(text, from, to);
  return text;
}

/// The tuner's checks are device code. Here the data serves both sides, and a flat op's
/// reference the host.
std::string harness(const Templates& templates, const Check& check) {
  const char* const data_file = check.by_rows ? "row_data.cuh" : "own_data.cuh";
  const char* const test_file = check.by_rows        ? "test_rows.cuh"
                                : check.by_tolerance ? "test_own.cuh"
                                                     : "test_check.cuh";
  const std::string data = templates.amalgamate({data_file});
  const std::size_t reference_end = templates.amalgamate({data_file, "reference.cuh"}).size();
  const std::string all =
      templates.amalgamate({data_file, "reference.cuh", test_file, "self_test.cuh"});
  const std::string reference = all.substr(data.size(), reference_end - data.size());
  return replaced(data, "__device__", "__host__ __device__") +
         (check.by_tolerance || check.by_rows ? reference
                                              : replaced(reference, "__device__ ", "")) +
         all.substr(reference_end);
}

std::string text_of(Format format) {
  return fmt::format("Format{{{}, {}, {}, {}}}", format.bytes, format.fraction_bits,
                     format.is_unsigned, format.is_bool);
}

std::string text_of(Data data) {
  return fmt::format("Data{{{:#x}, {:#x}, {}}}", data.keep, data.set, data.telescoping);
}

std::string array_text(std::string_view name, const ProbeArray& array, std::string_view elements) {
  return fmt::format("      {{\"{}\", {}, {}, {}, /*read=*/{}, /*written=*/{},\n       {}}},\n",
                     name, array.number, text_of(array.format), elements, array.read, array.written,
                     text_of(array.data));
}

std::string scalar_text(const Op& op, const Operand& scalar, const Workload& workload) {
  const double value = scalar.timed_value.value_or(
      timed_scalar(index_in(op.formula.scalar_names, scalar.name), workload.dtype));
  return fmt::format(
      "static_cast<{}>({})", scalar.cpp_type(workload.dtype),
      scalar.amount.empty() ? fmt::format("{}", value) : op.cpp_amount(scalar, workload));
}

std::string double_text(double number) {
  if (std::isfinite(number)) return fmt::format("{:#}", number);
  return std::isnan(number) ? "NAN" : number < 0 ? "-HUGE_VAL" : "HUGE_VAL";
}

/// As a double, after any rounding to the scalar's type.
std::string amount_as_passed(const Op& op, const Operand& scalar, const Workload& workload) {
  const Dtype type = scalar.scalar_dtype(workload.dtype);
  const std::string exact = fmt::format("static_cast<double>({})", op.cpp_amount(scalar, workload));
  return is_integer(type) ? exact : fmt::format("rounded({}, {})", text_of(format_of(type)), exact);
}

/// Sets the test's program. `arrays` has the names of the test's.
std::string program_text(const Op& op, const Workload& workload,
                         const std::vector<std::string>& arrays) {
  const Program program = program_of(op, workload.dtype);
  std::string text = "  test_.program = program_of({\n";
  for (int i = 0; i < program.length; ++i) {
    const Instruction& step = program.code[i];
    const Operand* scalar = scalar_at(op, i);
    const std::string number = scalar == nullptr || scalar->amount.empty()
                                   ? double_text(step.number)
                                   : amount_as_passed(op, *scalar, workload);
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
  test_.program.inputs = {};
  test_.program.shape = Program::Shape({});
  test_.program.working = {};
  test_.program.fast_math = {};
  test_.program.any_order = {};
  test_.in = {{{}}};
  test_.out = {{{}}};
)",
                            fmt::join(program.result, program.result + program.outputs, ", "),
                            program.inputs, static_cast<int>(program.shape),
                            text_of(program.working), program.fast_math, program.any_order,
                            places(&Operand::is_read), places(&Operand::is_written));
}

/// Writes the function that makes the `Test` of one dispatch at a shape. A '_' keeps its own names
/// apart from the axes.
class TestWriter {
 public:
  TestWriter(const std::string& name, const Dispatch& dispatch)
      : name_(name),
        op_(*dispatch.op),
        workload_(dispatch.workload),
        dtype_(workload_.dtype),
        data_(timing_data(op_, dtype_, most_calls_in_a_row(workload_.cache))),
        arrays_(filtered(op_.signature, &Operand::is_array)) {
    append(arrays_, filtered(op_.operands, &Operand::is_symbol));
  }

  std::string body(bool has_reference, TestData& files) const {
    std::string label = name_.ends_with(name_of(dtype_)) ? name_ : name_ + ' ' + name_of(dtype_);
    if (op_.variant) label += fmt::format(" {} = {}", op_.variant->parameter, op_.variant->value);
    std::string text = fmt::format("  Test test_{{\"{}\", shape_, /*warm=*/{}}};\n", label,
                                   facts_of(workload_.cache).keeps_arrays());
    for (std::size_t i = 0; i < op_.axes.size(); ++i)
      text += fmt::format("  const long long {} = shape_[{}];\n", op_.axes[i], i);
    text += entry("tested", "vectune");
    if (has_reference) text += entry("reference", "vectune_reference");
    text += fmt::format("  test_.arrays = {{\n{}  }};\n", arrays());
    if (!op_.formula.nodes.empty())
      text += program_text(op_, workload_, mapped(arrays_, &Operand::name));
    if (op_.check(dtype_).by_rows) return text + subscripts();
    if (!op_.check(dtype_).by_tolerance)
      return text + fmt::format("  test_.special = {};\n",
                                text_of(hardest_data(op_, dtype_, data_.front())));
    for (std::size_t i = 0; i < arrays_.size(); ++i)
      text += files.statements(op_, arrays_[i], workload_, fmt::format("test_.arrays[{}]", i));
    return text;
  }

 private:
  std::string arrays() const {
    std::string text;
    for (const Operand& each : arrays_) {
      text +=
          array_text(each.name, probe_array(op_, each, dtype_, data_[op_.array_index(each.name)]),
                     op_.cpp_amount(each, workload_));
    }
    if (op_.has_scratch())
      text += array_text("workspace", {.format = format_of(Dtype::i32)}, "test_.tested.workspace");
    return text;
  }

  std::string subscripts() const {
    std::string text = fmt::format("  test_.program.has_loose_division = {};\n",
                                   program_of(op_, dtype_).has_loose_division);
    for (std::size_t i = 0; i < arrays_.size() && op_.formula.has_rows; ++i) {
      const auto [has_rows, columns, size] = probe_array(op_, arrays_[i], dtype_, {}).subscript;
      text += fmt::format("  test_.arrays[{}].subscript = {{{}, Subscript::Columns::{}, {}}};\n", i,
                          has_rows, name_of(columns), size);
      if (!arrays_[i].stride.empty())
        text += fmt::format("  test_.arrays[{}].stride = {};\n", i, arrays_[i].stride);
    }
    return text;
  }

  std::string argument(const Operand& operand) const {
    if (operand.is_scalar()) return scalar_text(op_, operand, workload_);
    const std::string array =
        fmt::format("arrays_[{}]", index_in(arrays_, operand.name, &Operand::name));
    return fmt::format("static_cast<{}*>({}.start){}", operand.cpp_type(dtype_), array,
                       operand.stride.empty() ? "" : ", " + array + ".stride");
  }

  /// Sets the test's `member` to the functions in the namespace `space`.
  std::string entry(const char* member, const char* space) const {
    const std::string function = fmt::format("::{}::{}", space, name_);
    const auto call = [&](const std::string& suffix, const std::vector<std::string>& passed) {
      return fmt::format(
          "[=](const Arrays& arrays_, cudaStream_t stream_) {{\n    return {}{}(\n        {}, "
          "stream_);\n  }}",
          function, suffix, join(passed, ",\n        "));
    };
    std::vector<std::string> passed =
        mapped(op_.signature, [&](const Operand& each) { return argument(each); });
    std::vector<std::string> sizes = op_.axes;
    append(passed, sizes);
    if (op_.variant) {
      passed.insert(passed.begin() + 1, std::to_string(op_.variant->value));
      sizes.insert(sizes.begin(), passed[1]);
    }
    std::string text;
    if (op_.has_scratch()) {
      passed.emplace_back("arrays_.back().start");
      text = fmt::format("  test_.{}.workspace = cdiv({}_workspace_bytes({}), 4);\n", member,
                         function, join(sizes, ", "));
    }
    for (const Operand& each : filtered(arrays_, &Operand::is_symbol)) {
      text += fmt::format("  test_.{}.setters.push_back({});\n", member,
                          call("_set_" + each.name, {argument(each)}));
    }
    return text + fmt::format("  test_.{}.call = {};\n", member, call("", passed));
  }

  const std::string& name_;
  const Op& op_;
  const Workload& workload_;
  Dtype dtype_;
  std::vector<Data> data_;
  std::vector<Operand> arrays_;  // Less the workspace, which follows them.
};

void require_data_at(const Dispatch& dispatch, const std::vector<Extents>& shapes) {
  for (const Extents& shape : shapes) {
    const Problem problem = problem_at(dispatch.workload, shape);
    for (const Array& array : dispatch.op->arrays(problem))
      require_data(*dispatch.op, array, problem);
  }
}

}  // namespace

std::string self_test(const std::vector<Function>& functions, const std::vector<Extents>& shapes) {
  const Op& op = functions.front().op();
  const std::string references = op.reference_header(functions);
  TestData files;
  std::string tests;
  std::vector<std::string> names;
  for (const Function& function : functions) {
    for (const Dispatch& dispatch : function.dispatches) {
      if (dispatch.provenance.empty()) continue;
      require_data_at(dispatch, shapes);
      names.push_back(fmt::format("test{}", names.size() + 1));
      tests += fmt::format("inline Test {}(const Extents& shape_) {{\n{}  return test_;\n}}\n\n",
                           names.back(),
                           TestWriter(function.name, dispatch).body(!references.empty(), files));
    }
  }
  const auto braced = [](const Extents& shape) {
    return fmt::format("Extents{{{}}}", fmt::join(shape, ", "));
  };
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
#include <functional>
#include <memory>
#include <string>
#include <vector>

{}namespace vectune_self_test {{

{}{}}}  // namespace vectune_self_test

int main(int argc, char** argv) {{
  using namespace vectune_self_test;
  return run_tests(argc, argv, "{}", {{{}}}, /*ragged_n=*/{},
                   {{{}}});
}}

#endif
)",
      references, harness(op.templates, op.check(functions.front().dtype())),
      files.definitions() + tests, join(op.axes, " x "), join(mapped(shapes, braced), ", "),
      op.fits_width   ? ragged_rows
      : op.is_general ? ragged_n - ragged_n % op.size_multiple
                      : 0,
      join(names, ", "));
}

}  // namespace vectune
