#pragma once

#include <map>

#include "tuner/lang/constraint.hpp"

namespace vectune {

/// A whole number that follows from variables: `cdiv(n, block * 4)`.
class Quantity {
 public:
  /// Throws bad input, with a caret under the fault.
  Quantity(std::string_view text, const std::vector<Variable>& variables);

  /// Nothing if it divides by zero, overflows, or takes the root of a negative number.
  std::optional<std::int64_t> value(std::span<const std::int64_t> values) const {
    return value_of(nodes_, values);
  }

  const std::vector<Constraint::Node>& nodes() const { return nodes_; }

 private:
  std::vector<Constraint::Node> nodes_;
};

enum class Language { cpp, python };

/// A quantity or a constraint as code that may call `cdiv`, `min`, `max` and `isqrt`, and in Python
/// `div` and `rem` for C's `/` and `%`. A variable with an entry in `open` is written as that. The
/// others take their `values`, and what is then known is worked out.
std::string code_of(const std::vector<Constraint::Node>& nodes,
                    std::span<const std::int64_t> values,
                    const std::map<std::size_t, std::string>& open, Language language);

}  // namespace vectune
