#pragma once

#include "tuner/space/rules.hpp"

namespace vectune {

/// What a quantity may name, with the values: the config's parameters, `element_bytes`, the axes.
class Quantities {
 public:
  Quantities(const std::vector<std::string>& axes, const Problem& problem,
             const std::vector<Parameter>& parameters = {}, const Config& config = {});

  /// Each of these throws bad input for a quantity that names anything else.
  void require(const std::string& quantity) const;
  std::int64_t value(const std::string& quantity) const;
  /// In `long long`s and a variable `n`. It may call `cdiv`, `min`, `max` and `isqrt`.
  std::string cpp(const std::string& quantity) const;
  /// The same for a constraint, which may also name `cache`.
  std::string cpp_condition(const std::string& constraint) const;

 private:
  void add(const Variable& variable, std::size_t value);

  Problem problem_;
  std::vector<Variable> variables_;
  std::vector<std::int64_t> values_;
};

}  // namespace vectune
