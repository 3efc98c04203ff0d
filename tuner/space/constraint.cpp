#include "tuner/space/constraint.hpp"

#include <fmt/format.h>

#include <limits>

#include "tuner/space/constraint_parser.hpp"

namespace vectune {

Constraint::Constraint(std::string_view text, const std::vector<Variable>& variables)
    : nodes_(parse_constraint(text, variables)) {
  for (const Node& node : nodes_) {
    if (node.op == Op::variable) uses_.push_back(node.left);
  }
}

bool Constraint::holds(std::span<const std::int64_t> values) const {
  bool valid = true;
  return evaluate(std::ssize(nodes_) - 1, values, valid) != 0 && valid;
}

std::string Constraint::canonical() const {
  std::string text;
  for (const Node& node : nodes_) {
    text += fmt::format("{}{},{} ", static_cast<char>(node.op), node.left, node.right);
  }
  return text;
}

std::int64_t Constraint::evaluate(std::int64_t node, std::span<const std::int64_t> values,
                                  bool& valid) const {
  const auto [op, left, right] = nodes_[node];
  if (op == Op::number) return left;
  if (op == Op::variable) return values[left];
  const std::int64_t a = evaluate(left, values, valid);
  if (op == Op::either && a != 0) return 1;
  if (op == Op::both && a == 0) return 0;
  const std::int64_t b = evaluate(right, values, valid);

  std::int64_t result = 0;
  switch (op) {
    case Op::equal:
      return a == b ? 1 : 0;
    case Op::less:
      return a < b ? 1 : 0;
    case Op::add:
      valid &= !__builtin_add_overflow(a, b, &result);
      return result;
    case Op::subtract:
      valid &= !__builtin_sub_overflow(a, b, &result);
      return result;
    case Op::multiply:
      valid &= !__builtin_mul_overflow(a, b, &result);
      return result;
    case Op::divide:
    case Op::remainder:
      valid &= b != 0 && a != std::numeric_limits<std::int64_t>::min();
      if (!valid) return 0;
      return op == Op::divide ? a / b : a % b;
    default:
      return b;
  }
}

}  // namespace vectune
