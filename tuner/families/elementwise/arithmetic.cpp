#include "tuner/families/elementwise/arithmetic.hpp"

#include <fmt/format.h>

#include "tuner/families/expressions.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

using Node = Formula::Node;

constexpr std::string_view expression_pattern =
    R"(struct {0} : Signature<{1}, /*inputs=*/{2}, /*outputs=*/{3}, /*scalars=*/{4}, /*packed=*/false> {{
  static __device__ __forceinline__ void apply(const {5}*{6}, const {5}*{7}, {5}* y) {{
{8}  }}
}};
)";

constexpr std::string_view packed_pattern = R"(struct {0} : {1} {{
  static constexpr int inputs = {2}, outputs = {3};
  static constexpr int slots = inputs, pointers = inputs;
  static constexpr int scalar_slots = {4};
  static constexpr Layout layout = Layout::separate;

  template <class V>
  static __device__ __forceinline__ void combine(const Arrays<{0}>&, const V* x, V* y) {{
{5}  }}
}};
)";

/// Whether each output is an input, or one operation on inputs that a pack of halves can do.
bool is_packable(const Formula& formula) {
  const auto is_input = [&](int node) { return formula.nodes[node].operation == Operation::input; };
  return std::ranges::all_of(formula.nodes, [&](const Node& node) {
    return node.operation == Operation::input ||
           (node.operation >= Operation::add && node.operation <= Operation::mul &&
            std::ranges::all_of(node.operands, is_input));
  });
}

std::string packed_struct(const Formula& formula, Dtype dtype, std::string_view name) {
  const auto word = [&](int input) {
    return fmt::format("x[{}].word[i]", formula.input_slot(formula.nodes[input].index));
  };
  std::string body;
  int output = 0;
  for (const int result : formula.results()) {
    const Node& node = formula.nodes[result];
    body += fmt::format(
        "    for (size_t i = 0; i < sizeof(V) / 4; ++i) y[{}].word[i] = {};\n", output++,
        node.operation == Operation::input ? word(result)
                                           : fmt::format("{}({})", facts_of(node.operation).name,
                                                         join(mapped(node.operands, word), ", ")));
  }
  return fmt::format(packed_pattern, name, type_struct(dtype), formula.inputs(), formula.outputs(),
                     std::max(formula.scalars, 1), body);
}

}  // namespace

std::string expression_struct(const Formula& formula, bool fast_math, Dtype dtype,
                              std::string_view name) {
  if (element_bytes(dtype) == 2 && is_packable(formula)) return packed_struct(formula, dtype, name);
  const std::string real = cuda_type(computes_in(dtype));

  std::string body;
  std::vector<std::string> terms;
  int temporaries = 0;
  for (const Node& node : formula.nodes) {
    const auto operands = mapped(node.operands, [&](int operand) { return terms[operand]; });
    if (node.operation == Operation::input) {
      terms.push_back(fmt::format("x[{}]", formula.input_slot(node.index)));
    } else if (node.operation == Operation::scalar) {
      terms.push_back(fmt::format("s[{}]", node.index));
    } else if (node.operation == Operation::constant) {
      terms.push_back(literal(node.number, dtype));
    } else {
      body += fmt::format("    const {} {} = {}({});\n", real,
                          terms.emplace_back(fmt::format("t{}", ++temporaries)),
                          function_of(node.operation, dtype, fast_math), join(operands, ", "));
    }
  }
  int output = 0;
  for (const int result : formula.results())
    body += fmt::format("    y[{}] = {};\n", output++, terms[result]);
  return fmt::format(expression_pattern, name, type_struct(dtype), formula.inputs(),
                     formula.outputs(), formula.scalars, real, formula.inputs() > 0 ? " x" : "",
                     formula.scalars > 0 ? " s" : "", body);
}

}  // namespace vectune
