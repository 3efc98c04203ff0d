#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/problem.hpp"
#include "tuner/op/formula.hpp"
#include "tuner/op/own_kernel.hpp"
#include "tuner/op/row_sum.hpp"

namespace vectune {

/// A parameter of an exported function, other than N, the workspace and the stream.
struct Argument {
  std::string name;           ///< As the user wrote it, and so perhaps a keyword.
  std::optional<int> input;   ///< Its place in the kernels' `Arrays::in`.
  std::optional<int> scalar;  ///< In `Arrays::scalar`.
  std::optional<int> output;  ///< In `Arrays::out`. An array that is updated has `input` too.
};

/// What is computed.
struct Op {
  enum class Kind { expression, sum_rows, sum, own };

  Kind kind = Kind::expression;
  /// What results are stored under. Its spelling is part of the database's format.
  std::string key;
  /// For people and JSON: the key, with a named expression's name in place of its text.
  std::string title;
  std::string name;                 ///< "add", "expr", "sum_rows": what exports are called.
  std::string text;                 ///< What it computes, in the names of `arguments`.
  std::vector<Argument> arguments;  ///< Read-only arrays, scalars, written arrays.

  Formula formula;  ///< Of an expression, and of a sum of rows, which has an array for each.
  bool fast_math = false;
  RowSum row_sum;
  std::shared_ptr<const OwnKernel> own;
};

/// "add", the other named expressions, "sum_rows" and "sum".
std::vector<std::string> op_names();

/// These throw bad input, with a caret under a fault in the text.
Op expression_op(std::string_view text, const std::vector<std::string>& scalars, bool fast_math);
Op named_expression_op(std::string_view name, bool fast_math);
Op sum_rows_op(const RowSum& how);
Op sum_op();

/// The op that a key spells out. Nothing if the key is not exactly that op's.
std::optional<Op> op_with_key(std::string_view key);
/// Makes known an op that its key does not spell out.
void register_op(const Op& op);
/// Null for a key that is not known: from a newer version's dump, or a user's kernel without its
/// job.
const Op* find_op(const std::string& key);
/// The workload's op, with canonical names. Throws bad input if it is unknown.
const Op& op_of(const Workload& workload);

std::string key_without_fast_math(const Op& op);

/// Throws bad input if the op cannot be computed in the dtype.
void require_dtype(const Op& op, Dtype dtype);

/// The flags that ask for the op, each after a space and quoted for a shell. Empty for add.
std::string flags_of(const Op& op);

std::string title_of(const Workload& workload);
/// "add f16 cold", and "add f16 cold at 2^20".
std::string describe(const Workload& workload);
std::string describe(const Problem& problem);

}  // namespace vectune
