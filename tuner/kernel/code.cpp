#include "tuner/kernel/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Node = Formula::Node;

constexpr std::string_view expression_pattern =
    R"(struct {0} : Signature<{1}, /*inputs=*/{2}, /*outputs=*/{3}, /*scalars=*/{4}, /*packed=*/{5}> {{
  static __device__ __forceinline__ void apply(const {6}*{8}, const {7}*{9}, {6}* y) {{
{10}  }}
}};
)";

constexpr std::string_view step_pattern = R"(struct {0} {{
  static constexpr int block = {1}, vec_bytes = {2}, unroll = {3}, prefetch_kib = {4};
  static constexpr bool strides = {5};
  static constexpr Load load = Load::{6};
  static constexpr Store store = Store::{7};
  static constexpr Dependent dependent = Dependent::{8};
{9}
  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {{
    {10}<Op, {0}>(v);
  }}
}};
)";

constexpr std::string_view entry_pattern =
    R"(extern "C" __global__ void __launch_bounds__({2}::block) {0}(const Arrays<{1}> v) {{
  {2}::run(v);
}}
)";

/// `default` is a keyword in C++.
std::string enumerator(const std::string& hint) { return hint == "default" ? "normal" : hint; }

/// Whether each output is an input, or one operation on inputs that a pack of halves can do.
bool is_packable(const Formula& formula) {
  const auto is_input = [&](int node) { return formula.nodes[node].operation == Operation::input; };
  return std::ranges::all_of(formula.nodes, [&](const Node& node) {
    return node.operation == Operation::input ||
           (node.operation >= Operation::add && node.operation <= Operation::mul &&
            std::ranges::all_of(node.operands, is_input));
  });
}

bool is_approximated(const Op& op, const Node& node) {
  return node.operation >= first_approximate ||
         (op.fast_math && (node.operation == Operation::div || node.operation == Operation::sqrt));
}

std::string literal(double number, Dtype dtype) {
  if (dtype == Dtype::i32) return fmt::format("{}", static_cast<int>(number));
  if (std::isinf(number))
    return fmt::format("{}__uint_as_float(0x7f800000)", number < 0 ? "-" : "");
  std::string text = dtype == Dtype::f64 ? fmt::format("{}", number)
                                         : fmt::format("{}", static_cast<float>(number));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return dtype == Dtype::f64 ? text : text + 'f';
}

std::string expression_struct(const Op& op, Dtype dtype, std::string_view name) {
  const Formula& formula = op.formula;
  const bool packed = element_bytes(dtype) == 2 && is_packable(formula);
  const std::string real = real_type(dtype);
  const std::string value = packed ? "unsigned" : real;
  const std::string math = type_struct(element_bytes(dtype) == 2 && !packed ? Dtype::f32 : dtype);
  const std::string functions = op.fast_math ? "Fast" : "Precise<" + real + '>';

  std::string body;
  std::vector<std::string> terms;
  int temporaries = 0;
  for (const Node& node : formula.nodes) {
    std::vector<std::string> operands;
    for (const int operand : node.operands) operands.push_back(terms[operand]);
    if (node.operation == Operation::input) {
      terms.push_back(fmt::format("x[{}]", formula.input_slot(node.index)));
    } else if (node.operation == Operation::scalar) {
      terms.push_back(fmt::format("s[{}]", node.index));
    } else if (node.operation == Operation::constant) {
      terms.push_back(literal(node.number, dtype));
    } else {
      body += fmt::format("    const {} {} = {}::{}({});\n", value,
                          terms.emplace_back(fmt::format("t{}", ++temporaries)),
                          is_approximated(op, node) ? functions : math,
                          facts_of(node.operation).name, join(operands, ", "));
    }
  }
  int output = 0;
  for (const int result : formula.results())
    body += fmt::format("    y[{}] = {};\n", output++, terms[result]);
  return fmt::format(expression_pattern, name, type_struct(dtype), formula.inputs(),
                     formula.outputs(), formula.scalars, packed, value, real,
                     formula.inputs() > 0 ? " x" : "", formula.scalars > 0 ? " s" : "", body);
}

std::string rows_struct(const RowSum& how, Dtype dtype, std::string_view name) {
  const auto word = [&](const RowSum& plain, std::size_t option) {
    return options_of(plain)[option].second;
  };
  const RowSum plain{how.rows, how.layout, how.accumulate};
  const std::string members = how.producers == RowSum::Producers::none
                                  ? ""
                                  : fmt::format("\n  static constexpr bool scatters = {};\n",
                                                how.pieces == RowSum::Pieces::scattered);
  return fmt::format("struct {} : SumRows<{}, {}, Layout::{}, Accumulate::{}> {{{}}};\n", name,
                     type_struct(dtype), how.rows, word(plain, 1), word(plain, 2), members);
}

}  // namespace

std::string type_struct(Dtype dtype) { return capitalized(name_of(dtype)); }

std::string real_type(Dtype dtype) {
  return dtype == Dtype::f64 ? "double" : dtype == Dtype::i32 ? "int" : "float";
}

std::vector<std::string> op_files(const Op& op, Dtype dtype) {
  std::vector<std::string> files = {name_of(dtype) + ".cuh"};
  if (op.fast_math || op.formula.has_approximations()) files.emplace_back("functions.cuh");
  files.emplace_back(op.kind == Op::Kind::expression ? "evaluate.cuh" : op.name + ".cuh");
  return files;
}

std::string op_struct(const Op& op, Dtype dtype, std::string_view name) {
  if (op.kind == Op::Kind::expression) return expression_struct(op, dtype, name);
  if (op.kind == Op::Kind::sum_rows) return rows_struct(op.row_sum, dtype, name);
  return fmt::format("struct {} : Sum<{}> {{}};\n", name, type_struct(dtype));
}

std::string step_struct(const Step& step, std::string_view name, std::string_view extra_members) {
  return fmt::format(step_pattern, name, step.shape.block, step.vec_bytes, step.unroll,
                     step.prefetch_kib, step.shape.waves != 0, enumerator(step.load),
                     enumerator(step.store), step.dependent, extra_members, step.function);
}

std::string entry_point(std::string_view name, std::string_view op, std::string_view step) {
  return fmt::format(entry_pattern, name, op, step);
}

}  // namespace vectune
