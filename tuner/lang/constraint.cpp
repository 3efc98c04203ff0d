#include "tuner/lang/constraint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tuner/lang/constraint_parser.hpp"

namespace vectune {
namespace {

using Op = Constraint::Op;

std::int64_t whole_root(std::int64_t a) {
  // A long double holds every 64-bit number.
  return static_cast<std::int64_t>(std::sqrt(static_cast<long double>(a)));
}

std::int64_t evaluate(std::span<const Constraint::Node> nodes, std::int64_t node,
                      std::span<const std::int64_t> values, bool& valid) {
  const auto [op, left, right] = nodes[node];
  if (op == Op::number) return left;
  if (op == Op::variable) return values[left];
  const std::int64_t a = evaluate(nodes, left, values, valid);
  if (op == Op::either && a != 0) return 1;
  if (op == Op::both && a == 0) return 0;
  if (op == Op::root) {
    valid &= a >= 0;
    return valid ? whole_root(a) : 0;
  }
  const std::int64_t b = evaluate(nodes, right, values, valid);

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
    case Op::least:
      return std::min(a, b);
    case Op::most:
      return std::max(a, b);
    case Op::divide:
    case Op::divide_up:
    case Op::remainder:
      valid &= b != 0 && a != std::numeric_limits<std::int64_t>::min();
      if (!valid) return 0;
      if (op == Op::divide_up) return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
      return op == Op::divide ? a / b : a % b;
    default:
      return b;
  }
}

}  // namespace

std::optional<std::int64_t> value_of(std::span<const Constraint::Node> nodes,
                                     std::span<const std::int64_t> values) {
  bool valid = true;
  const std::int64_t value = evaluate(nodes, std::ssize(nodes) - 1, values, valid);
  return valid ? std::optional(value) : std::nullopt;
}

Constraint::Constraint(std::string_view text, const std::vector<Variable>& variables)
    : nodes_(parse_constraint(text, variables)) {
  for (const Node& node : nodes_) {
    if (node.op == Op::variable) uses_.push_back(node.left);
  }
}

bool Constraint::holds(std::span<const std::int64_t> values) const {
  return value_of(nodes_, values).value_or(0) != 0;
}

std::string Constraint::canonical() const {
  std::string text;
  for (const Node& node : nodes_) {
    text += fmt::format("{}{},{} ", static_cast<char>(node.op), node.left, node.right);
  }
  return text;
}

}  // namespace vectune
