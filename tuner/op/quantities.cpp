#include "tuner/op/quantities.hpp"

#include <fmt/format.h>

#include "tuner/core/text.hpp"
#include "tuner/lang/quantity.hpp"

namespace vectune {

Quantities::Quantities(const std::vector<std::string>& axes, const Problem& problem,
                       const std::vector<Parameter>& parameters, const Config& config)
    : problem_(problem) {
  for (const auto& [name, values] : parameters) {
    const Value* value = config.find(name);
    if (value == nullptr) continue;
    if (const auto* number = std::get_if<std::int64_t>(value)) {
      add({name}, *number);
    } else {
      add({name, mapped(values, [](const Value& word) { return to_string(word); })},
          index_in(values, *value));
    }
  }
  add({"element_bytes"}, element_bytes(problem.workload.dtype));
  for (std::size_t i = 0; i < axes.size(); ++i) add({axes[i]}, problem.extents().at(i));
}

void Quantities::add(const Variable& variable, std::size_t value) {
  variables_.push_back(variable);
  values_.push_back(static_cast<std::int64_t>(value));
}

void Quantities::require(const std::string& quantity) const {
  const Quantity parsed(quantity, variables_);
}

std::int64_t Quantities::value(const std::string& quantity) const {
  if (const auto value = Quantity(quantity, variables_).value(values_)) return *value;
  throw bad_input(fmt::format("{} has no value at n = {}: it divides by zero or overflows",
                              quote(quantity), problem_.n));
}

std::string Quantities::cpp(const std::string& quantity) const {
  return cpp_text(Quantity(quantity, variables_).nodes(), values_, values_.size() - 1, "n");
}

std::string Quantities::cpp_condition(const std::string& constraint) const {
  Quantities wider = *this;
  wider.add({"cache", cache_names()}, static_cast<int>(problem_.workload.cache));
  return cpp_text(Constraint(constraint, wider.variables_).nodes(), wider.values_,
                  values_.size() - 1, "n");
}

}  // namespace vectune
