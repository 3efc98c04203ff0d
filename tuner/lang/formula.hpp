#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/problem.hpp"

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
    int index = 0;              ///< An input's array, or which scalar.
    double number = 0;          ///< Of a constant.

    bool operator==(const Node&) const = default;
  };

  struct Array {
    bool read = false;
    std::optional<int> result;  ///< The node that is written to it.
  };

  std::vector<Node> nodes;
  std::vector<Array> arrays;
  int scalars = 0;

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
std::vector<Operation> all_operations();

}  // namespace vectune
