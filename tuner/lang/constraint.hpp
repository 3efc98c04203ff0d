#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vectune {

/// Something a constraint may name. One with `words` takes the index of one of them as its value.
struct Variable {
  std::string name;
  std::vector<std::string> words;
};

/// A condition on integers and quoted words, in C's or Python's spelling:
/// `block * unroll <= 4096 && load != 'nc'`, `64 <= block <= 256 or unroll in [1, 2]`.
class Constraint {
 public:
  static constexpr std::size_t max_length = 1000;
  static constexpr int max_depth = 32;

  /// Throws bad input, with a caret under the fault.
  Constraint(std::string_view text, const std::vector<Variable>& variables);

  /// `values` has one entry per variable. Dividing by zero or overflowing makes it false.
  bool holds(std::span<const std::int64_t> values) const;

  /// The indices of the variables that it names.
  const std::vector<std::size_t>& uses() const { return uses_; }

  /// The same for two texts that differ only in brackets, spaces or the spelling of operators.
  std::string canonical() const;

  enum class Op : char {
    number = '#',
    variable = '$',
    either = '|',
    both = '&',
    equal = '=',
    less = '<',
    add = '+',
    subtract = '-',
    multiply = '*',
    divide = '/',
    remainder = '%',
    divide_up = '^',
    least = 'm',
    most = 'M',
    root = 'r',  ///< Its two operands are the same.
  };

  /// A number, a variable's index, or an operator over two earlier nodes.
  struct Node {
    Op op;
    std::int64_t left = 0;
    std::int64_t right = 0;
  };

  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  std::vector<Node> nodes_;  // The last is the root.
  std::vector<std::size_t> uses_;
};

/// The value of the last node, or nothing if a step has none.
std::optional<std::int64_t> value_of(std::span<const Constraint::Node> nodes,
                                     std::span<const std::int64_t> values);

}  // namespace vectune
