#pragma once

#include <optional>
#include <variant>

#include "tuner/lang/formula.hpp"
#include "tuner/op/npy.hpp"

namespace vectune {

/// What a user says that an array holds, and must hold after a call.
struct Contents {
  enum class Fill { zeros, ones, iota, permutation, range, random };
  /// A number, or a quantity of the axes.
  using Bound = std::variant<std::int64_t, double, std::string>;

  Fill fill = Fill::random;
  Bound low;  ///< Of a range, which stops below `high`.
  Bound high;
  DataFile file;
  DataFile expected;
  double floor = 0;  ///< Of the tolerance, or 0 to take it from the right results.

  bool is_given() const { return fill != Fill::random || file; }
};

/// An array or a scalar of an op.
struct Operand {
  enum class Role { in, out, inout, scalar, scratch };
  /// What an array holds while configs are checked and timed.
  enum class Fill {
    widest,    ///< Random values of the widest range for which the formula's results stay finite.
    summable,  ///< Whole numbers whose sum is small, and exact in any order.
    moderate,  ///< Integers small enough to index with, or magnitudes that no tolerance could hide.
  };

  std::string name;  ///< As the user wrote it, and so perhaps a keyword.
  Role role = Role::scalar;
  /// An array's length or a whole-number scalar's value, as a `Quantity` of the axes that it spans.
  /// Only a scalar's may name the parameters. Empty for a scalar that an export's caller gives.
  std::string amount;
  Fill fill = Fill::widest;
  /// A dtype's name. Empty for the workload's dtype, or for a scalar, what `scalar_dtype` says.
  std::string type;
  std::optional<double> timed_value;  ///< Of a scalar with no `amount`, if not `timed_scalar`'s.
  /// A read-only array that is no argument: it is copied to the module's variable of this name.
  bool is_symbol = false;
  Contents contents;     ///< If they are given, they take the place of `fill`.
  std::string spelling;  ///< Of its type in C++, if not the dtype's usual one.
  /// If an export takes its row stride: the elements in a row, as a quantity.
  std::string stride;

  bool is_read() const { return role == Role::in || role == Role::inout; }
  bool is_written() const { return role == Role::out || role == Role::inout; }
  bool is_scalar() const { return role == Role::scalar; }
  bool is_array() const { return !is_scalar(); }

  Dtype dtype(Dtype of_workload) const { return type.empty() ? of_workload : parse_dtype(type); }
  /// With no `type`: i32 for a quantity, else what the workload's dtype computes in.
  Dtype scalar_dtype(Dtype of_workload) const;
  /// "__half", "float", "long long": of an array's elements, or of a scalar.
  std::string cpp_type(Dtype of_workload) const;
};

/// The formula's arrays, and then its scalars.
std::vector<Operand> operands_of(const NamedFormula& named);

/// Those that an export's caller gives: read-only arrays, scalars, then written arrays.
std::vector<Operand> signature_of(const std::vector<Operand>& operands);

/// The value that an op's scalar has while configs are checked and timed.
double timed_scalar(std::size_t index, Dtype dtype);

}  // namespace vectune
