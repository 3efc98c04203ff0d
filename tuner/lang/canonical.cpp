#include "tuner/lang/canonical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tuner/core/text.hpp"
#include "tuner/lang/statements.hpp"

namespace vectune {
namespace {

using Node = Formula::Node;

/// Orders terms whatever their names: the deepest first, and among leaves constants, scalars,
/// read-only arrays, then updated ones. `uses` tells apart leaves of one kind. Keys depend on this
/// order, and so on `fingerprint` and on the operations' names.
using Rank = std::pair<int, std::string>;

/// Empty for an array of a flat expression with one dtype.
std::string kind_of(const Formula::Array& array) {
  return (is_full(array.subscript) ? "" : to_string(array.subscript)) +
         (array.type ? name_of(*array.type) : "");
}

/// What follows the operand of an operation along a row.
std::string group_text(const Node& node) {
  return node.index == 0 ? "" : fmt::format(", {}", node.index);
}

std::vector<Rank> ranks_of(const Formula& formula, const std::vector<std::string>& uses) {
  std::vector<Rank> ranks;
  for (const Node& node : formula.nodes) {
    Rank rank{0, fmt::format("0 {}", node.number)};
    if (node.operation == Operation::scalar) rank.second = "1" + uses[ranks.size()];
    if (node.operation == Operation::input) {
      const Formula::Array& array = formula.arrays[node.index];
      rank.second = (array.result ? "3" : "2") + kind_of(array) + uses[ranks.size()];
    }
    if (!node.operands.empty()) {
      std::vector<std::string> parts;
      for (const int operand : node.operands) {
        rank.first = std::min(rank.first, ranks[operand].first - 1);
        parts.push_back(ranks[operand].second);
      }
      if (facts_of(node.operation).commutes) std::sort(parts.begin(), parts.end());
      rank.second =
          fingerprint(facts_of(node.operation).name + ',' + join(parts, ",") + group_text(node));
    }
    ranks.push_back(rank);
  }
  return ranks;
}

/// For each node, a digest of all the ways in which its value reaches an output.
std::vector<std::string> uses_in(const Formula& formula, const std::vector<Rank>& ranks) {
  std::vector<std::vector<std::string>> users(formula.nodes.size());
  for (const int result : formula.results()) users[result].emplace_back("output");
  std::vector<std::string> uses(formula.nodes.size());
  for (std::size_t i = uses.size(); i-- > 0;) {
    if (users[i].empty()) continue;
    std::sort(users[i].begin(), users[i].end());
    uses[i] = fingerprint(join(users[i], ","));
    const Node& node = formula.nodes[i];
    for (std::size_t side = 0; side < node.operands.size(); ++side) {
      users[node.operands[side]].push_back(fmt::format(
          "{} {} {}", uses[i], ranks[i].second, facts_of(node.operation).commutes ? 0 : side));
    }
  }
  return uses;
}

void require_within_limits(const Formula& formula) {
  const std::size_t operations = formula.nodes.size() - formula.inputs() - formula.scalars;
  if (operations > Formula::max_operations) {
    throw bad_input(
        fmt::format("the expression has {} operations and numbers, over the limit of {}",
                    operations, Formula::max_operations));
  }
  if (std::ranges::max(formula.value_slots()) >= Formula::max_live_values) {
    throw bad_input(
        fmt::format("the expression needs more than {} values at once", Formula::max_live_values));
  }
}

class Printer {
 public:
  explicit Printer(const Formula& formula) : formula_(formula) {}

  std::string text() {
    std::vector<int> uses(formula_.nodes.size());
    for (const Node& node : formula_.nodes) {
      for (const int operand : node.operands) ++uses[operand];
    }
    for (const int result : formula_.results()) ++uses[result];

    for (int i = 0; i < std::ssize(uses); ++i) {
      if (uses[i] > 1 && !formula_.nodes[i].operands.empty()) keep(i);
    }
    for (int array = 0; array < std::ssize(formula_.arrays); ++array) {
      if (const auto result = formula_.arrays[array].result) keep_overwritten(*result, array);
    }
    for (int array = 0; array < std::ssize(formula_.arrays); ++array) {
      if (const auto result = formula_.arrays[array].result)
        statements_.push_back(array_name(array, formula_.has_rows) + " = " + term(*result));
    }
    return join(statements_, "; ");
  }

 private:
  std::string array_name(int index, bool with_brackets = false) const {
    const Subscript& subscript = formula_.arrays[index].subscript;
    return canonical_array(index) +
           (with_brackets || !is_full(subscript) ? to_string(subscript) : "");
  }

  void keep(int node) {
    const std::string name = fmt::format("t{}", temporaries_.size() + 1);
    statements_.push_back(name + " = " + term(node));
    temporaries_[node] = name;
  }

  /// Keeps the old values that a term needs of arrays which are written before `array`.
  void keep_overwritten(int index, int array) {
    if (temporaries_.contains(index)) return;
    const Node& node = formula_.nodes[index];
    if (node.operation == Operation::input && node.index < array &&
        formula_.arrays[node.index].result)
      keep(index);
    for (const int operand : node.operands) keep_overwritten(operand, array);
  }

  /// In brackets unless it binds tighter than `outer`.
  std::string term(int index, int outer = 0) const {
    if (temporaries_.contains(index)) return temporaries_.at(index);
    const Node& node = formula_.nodes[index];
    if (node.operation == Operation::input) return array_name(node.index);
    if (node.operation == Operation::scalar) return canonical_scalar(node.index);
    if (node.operation == Operation::constant) return fmt::format("{}", node.number);

    const OperationFacts& facts = facts_of(node.operation);
    const int own = facts.precedence;
    std::vector<std::string> parts;
    for (const int operand : node.operands) {
      const bool continues_chain = parts.empty() && own >= facts_of(Operation::add).precedence;
      parts.push_back(term(operand, continues_chain ? own - 1 : own));
    }
    if (facts.sign.empty()) return facts.name + '(' + join(parts, ", ") + group_text(node) + ')';
    const std::string text = facts.arity == 1   ? facts.sign + parts[0]
                             : facts.arity == 2 ? join(parts, ' ' + facts.sign + ' ')
                                                : parts[0] + " ? " + parts[1] + " : " + parts[2];
    return own > outer ? text : '(' + text + ')';
  }

  const Formula& formula_;
  std::map<int, std::string> temporaries_;
  std::vector<std::string> statements_;
};

}  // namespace

NamedFormula canonical(const NamedFormula& old) {
  const std::vector<Rank> ranks =
      ranks_of(old, uses_in(old, ranks_of(old, std::vector<std::string>(old.nodes.size()))));
  std::vector<std::pair<int, int>> written;  // Each array, with its result.
  for (int array = 0; array < std::ssize(old.arrays); ++array) {
    if (const auto result = old.arrays[array].result) written.emplace_back(array, *result);
  }
  const auto rank_of = [&](auto output) {
    const auto turn = std::ranges::find(old.assigned, old.array_names[output.first]);
    const Formula::Array& array = old.arrays[output.first];
    return std::tuple(ranks[output.second], array.read, kind_of(array), turn);
  };
  std::sort(written.begin(), written.end(),
            [&](auto a, auto b) { return rank_of(a) < rank_of(b); });

  NamedFormula result;
  std::vector<int> read_only;
  std::vector<int> scalars;
  std::map<int, int> copies;
  const auto copy = [&](const auto& self, int index) -> int {
    if (copies.contains(index)) return copies[index];
    Node node = old.nodes[index];
    if (facts_of(node.operation).commutes && ranks[node.operands[1]] < ranks[node.operands[0]])
      std::swap(node.operands[0], node.operands[1]);
    for (int& operand : node.operands) operand = self(self, operand);
    if (node.operation == Operation::scalar)
      node.index = static_cast<int>(add_once(scalars, node.index));
    if (node.operation == Operation::input) {
      const auto place = std::ranges::find(written, node.index, &std::pair<int, int>::first);
      node.index = place == written.end()
                       ? static_cast<int>(add_once(read_only, node.index))
                       : static_cast<int>(std::ssize(old.arrays) - (written.end() - place));
    }
    return copies[index] = result.add(node);
  };
  for (auto& [array, node] : written) node = copy(copy, node);

  for (const int array : read_only) {
    result.arrays.push_back(old.arrays[array]);
    result.array_names.push_back(old.array_names[array]);
  }
  for (const auto& [array, node] : written) {
    result.arrays.emplace_back(old.arrays[array]).result = node;
    result.array_names.push_back(old.array_names[array]);
  }
  for (const int scalar : scalars) result.scalar_names.push_back(old.scalar_names[scalar]);
  result.scalars = old.scalars;
  result.has_rows = old.has_rows;
  require_within_limits(result);
  return result;
}

std::string canonical_text(const Formula& formula) { return Printer(formula).text(); }

std::string canonical_array(int index) { return {static_cast<char>('a' + index)}; }

NamedFormula parse_canonical(std::string_view text) {
  // Temporaries are written out, so the text can be longer and deeper than what was typed.
  constexpr TextLimits limits{8000, 400};
  std::vector<std::string> scalars;
  for (int i = 0; text.find(canonical_scalar(i)) != std::string_view::npos; ++i)
    scalars.push_back(canonical_scalar(i));
  return parse_formula(text, scalars, limits);
}

std::string canonical_scalar(int index) { return fmt::format("s{}", index + 1); }

}  // namespace vectune
