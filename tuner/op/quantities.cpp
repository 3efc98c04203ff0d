#include "tuner/op/quantities.hpp"

#include <fmt/format.h>

#include "tuner/core/text.hpp"

namespace vectune {

Quantities::Quantities(const std::vector<std::string>& axes, const Problem& problem,
                       const std::vector<Parameter>& parameters, const Config& config)
    : cache_(problem.workload.cache) {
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
  std::vector<std::uint64_t> extents = problem.extents();
  extents.resize(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    add({axes[i]}, extents[i], axes[i]);
    place_ += fmt::format("{}{} = {}", i == 0 ? "" : ", ", axes[i], extents[i]);
  }
  add({"n"}, problem.n, axes.size() == 1 ? axes.front() : '(' + join(axes, " * ") + ')');
}

Quantities Quantities::on_gpu(int sm_count) const {
  Quantities wider = *this;
  wider.add({"sms"}, sm_count, "sms");
  return wider;
}

void Quantities::add(const Variable& variable, std::size_t value, const std::string& in_code) {
  if (contains(variables_, variable.name, &Variable::name)) return;
  if (!in_code.empty()) open_[variables_.size()] = in_code;
  variables_.push_back(variable);
  values_.push_back(static_cast<std::int64_t>(value));
}

void Quantities::require(const std::string& quantity) const {
  const Quantity parsed(quantity, variables_);
}

std::int64_t Quantities::value(const std::string& quantity) const {
  if (const auto value = Quantity(quantity, variables_).value(values_)) return *value;
  throw bad_input(fmt::format("{} has no value at {}: it divides by zero or overflows",
                              quote(quantity), place_));
}

std::string Quantities::code(const std::string& quantity, Language language) const {
  return code_of(Quantity(quantity, variables_).nodes(), values_, open_, language);
}

std::string Quantities::condition(const std::string& constraint, Language language) const {
  Quantities wider = *this;
  wider.add({"arch"}, 0, "arch");
  wider.add({"cache", cache_names()}, static_cast<int>(cache_));
  return code_of(Constraint(constraint, wider.variables_).nodes(), wider.values_, wider.open_,
                 language);
}

}  // namespace vectune
