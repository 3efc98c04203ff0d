#pragma once

#include "tuner/lang/quantity.hpp"
#include "tuner/space/rules.hpp"

namespace vectune {

/// What a quantity may name, with the values: the config's parameters, `element_bytes`, the axes,
/// their product `n`, and with `on_gpu`, `sms`. A parameter or an axis hides the last two.
class Quantities {
 public:
  /// A problem with no size will do for all but `value`.
  Quantities(const std::vector<std::string>& axes, const Problem& problem,
             const std::vector<Parameter>& parameters = {}, const Config& config = {});

  Quantities on_gpu(int sm_count) const;

  /// Each of these throws bad input for a quantity that names anything else.
  void require(const std::string& quantity) const;
  std::int64_t value(const std::string& quantity) const;
  /// In variables named as the axes, and `sms`. See `code_of`.
  std::string code(const std::string& quantity, Language language = Language::cpp) const;
  /// The same for a constraint, which may also name `cache`, and `arch` as a variable.
  std::string condition(const std::string& constraint, Language language = Language::cpp) const;

  /// "n = 4096", or "rows = 8, cols = 512"
  const std::string& place() const { return place_; }

 private:
  void add(const Variable& variable, std::size_t value, const std::string& in_code = {});

  Cache cache_;
  std::string place_;
  std::vector<Variable> variables_;
  std::vector<std::int64_t> values_;
  std::map<std::size_t, std::string> open_;
};

}  // namespace vectune
