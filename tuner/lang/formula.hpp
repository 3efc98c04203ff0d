#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/problem.hpp"
#include "tuner/lang/subscript.hpp"

namespace vectune {

#include "templates/probe/operation.cuh"

/// What is computed for each element, with no names in it.
struct Formula {
  static constexpr std::size_t max_arrays = 8;
  static constexpr std::size_t max_scalars = 8;
  static constexpr std::size_t max_operations = 128;  ///< Constants count too.
  static constexpr int max_live_values = 32;

  struct Node {
    Operation operation = Operation::constant;
    std::vector<int> operands;  ///< Earlier nodes.
    int index = 0;      ///< An input's array, which scalar, or a group's columns (0 for a row).
    double number = 0;  ///< Of a constant.

    bool operator==(const Node&) const = default;
  };

  struct Array {
    bool read = false;
    std::optional<int> result;  ///< The node that is written to it.
    Subscript subscript;
    std::optional<Dtype> type;  ///< If it is not the workload's.
  };

  std::vector<Node> nodes;
  std::vector<Array> arrays;
  int scalars = 0;
  bool has_rows = false;  ///< It works on rows x cols: it names an axis, or works along a row.

  /// Appends the node unless it is there already, and returns its place.
  int add(const Node& node);

  int inputs() const;
  int outputs() const;
  int flops() const;
  bool has_approximations() const;

  /// How many arrays before this one are read.
  int input_slot(int array) const;
  /// The nodes that are written, in the order of their arrays.
  std::vector<int> results() const;
  /// Where to keep each node's value, with a place used again once its value is no longer needed.
  std::vector<int> value_slots() const;
  /// For each node, how many adjacent columns share its value. 0 for a whole row.
  std::vector<int> shared_columns() const;
};

/// A formula with the names that its text gave to its arrays and scalars.
struct NamedFormula : Formula {
  std::vector<std::string> array_names;
  std::vector<std::string> scalar_names;
  std::vector<std::string> assigned;  ///< Names in the order in which they are first assigned.
};

/// Throws bad input if the formula cannot be computed in the dtype.
void require_computable(const Formula& formula, Dtype dtype);

/// How an operation is written and counted.
struct OperationFacts {
  std::string name;  ///< As a function, in expressions and in the templates.
  int arity = 0;
  int flops = 0;
  std::string sign;    ///< If it is written between its operands.
  int precedence = 0;  ///< Of the sign. Higher binds tighter.
  bool commutes = false;
  bool for_integers = false;
};

const OperationFacts& facts_of(Operation operation);
constexpr bool is_reduction(Operation operation) {
  return operation >= Operation::sum && operation <= Operation::amin;
}
constexpr bool is_along_row(Operation operation) {
  return is_reduction(operation) || operation == Operation::rotate_half;
}
std::vector<Operation> all_operations();

}  // namespace vectune
