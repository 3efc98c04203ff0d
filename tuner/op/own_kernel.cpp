#include "tuner/op/own_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "tuner/core/text.hpp"
#include "tuner/space/quantity.hpp"

namespace vectune {
namespace {

/// What a quantity may name, with the values: the parameters, `element_bytes`, and last `n`.
struct Scope {
  std::vector<Variable> variables;
  std::vector<std::int64_t> values;

  void add(const Variable& variable, std::int64_t value) {
    variables.push_back(variable);
    values.push_back(value);
  }
};

Scope scope_of(const OwnKernel& own, const Config& config, const Problem& problem) {
  Scope scope;
  for (const Parameter& parameter : own.space.parameters) {
    const Value* value = config.find(parameter.name);
    if (value == nullptr) continue;
    const auto* number = std::get_if<std::int64_t>(value);
    Variable variable{parameter.name};
    for (const Value& word : parameter.values) {
      if (number == nullptr) variable.words.push_back(to_string(word));
    }
    scope.add(variable, number != nullptr ? *number
                                          : std::ranges::find(parameter.values, *value) -
                                                parameter.values.begin());
  }
  scope.add({"element_bytes"}, element_bytes(problem.workload.dtype));
  scope.add({"n"}, static_cast<std::int64_t>(problem.n));
  return scope;
}

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  std::string spaced(text);
  std::replace_if(spaced.begin(), spaced.end(), std::not_fn(is_word_letter), ' ');
  return split(spaced, ' ');
}

const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel) {
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  if (std::ranges::count(source.kernels, name, &KernelDeclaration::name) != 1) return nullptr;
  return &*std::ranges::find(source.kernels, name, &KernelDeclaration::name);
}

Dtype dtype_of(const OwnArgument& array, Dtype dtype) {
  return array.type.empty() ? dtype : parse_dtype(array.type);
}

std::string c_type(const OwnArgument& argument, Dtype dtype) {
  if (argument.type == "i64") return "long long";
  if (argument.is_array() || !argument.type.empty()) return cuda_type(dtype_of(argument, dtype));
  if (!argument.amount.empty()) return "int";
  return cuda_type(element_bytes(dtype) == 2 ? Dtype::f32 : dtype);
}

double tolerance_of(const OwnKernel& own, Dtype dtype) {
  constexpr std::array usual = {4e-3, 3e-2, 1e-5, 1e-12, 0.0};
  return own.tolerance.value_or(usual[static_cast<int>(dtype)]);
}

void require_quantity(const OwnKernel& own, const std::string& quantity, const Config& config) {
  const Quantity parsed(quantity, scope_of(own, config, {}).variables);
}

std::int64_t evaluate(const OwnKernel& own, const std::string& quantity, const Config& config,
                      const Problem& problem) {
  const Scope scope = scope_of(own, config, problem);
  if (const auto value = Quantity(quantity, scope.variables).value(scope.values)) return *value;
  throw bad_input(fmt::format("{} has no value at n = {}: it divides by zero or overflows",
                              quote(quantity), problem.n));
}

std::string cpp_text(const OwnKernel& own, const std::string& quantity, const Config& config,
                     const Workload& workload) {
  const Scope scope = scope_of(own, config, {workload});
  return cpp_text(Quantity(quantity, scope.variables).nodes(), scope.values,
                  scope.values.size() - 1, "n");
}

std::vector<std::string> cpp_conditions(const OwnKernel& own, const Config& config,
                                        const Workload& workload) {
  Scope scope = scope_of(own, config, {workload});
  const std::size_t n = scope.values.size() - 1;
  scope.add({"cache", {"cold", "warm"}}, static_cast<int>(workload.cache));
  std::vector<std::string> conditions;
  for (const std::string& text : own.constraints) {
    const std::vector<std::string> words = words_of(text);
    if (std::ranges::count(words, "n") == 0 || std::ranges::count(words, "arch") > 0) continue;
    conditions.push_back(cpp_text(Constraint(text, scope.variables).nodes(), scope.values, n, "n"));
  }
  return conditions;
}

bool admits(const OwnKernel& own, const Config& config, const Target& target) {
  return SpaceRules(own.space)
      .space(target, {.constraints = own.constraints})
      .point_of(config)
      .has_value();
}

std::string kernel_name(const OwnLaunch& launch, const Config& config, Dtype dtype) {
  const std::string& text = launch.kernel;
  auto at = std::find(text.begin(), text.end(), '<');
  std::string name(text.begin(), at);
  while (at != text.end()) {
    const auto end = std::max(at + 1, std::find_if_not(at, text.end(), is_word_letter));
    const std::string word(at, end);
    const Value* value = config.find(word);
    name += value != nullptr ? to_string(*value) : word == "dtype" ? cuda_type(dtype) : word;
    at = end;
  }
  return name;
}

std::vector<Macro> macros_of(const OwnKernel& own, const Config& config, Dtype dtype) {
  std::vector<Macro> macros;
  if (own.macros.contains("dtype")) macros.push_back({"dtype", cuda_type(dtype)});
  for (const auto& [name, value] : config.settings) {
    if (own.macros.contains(name)) macros.push_back({name, to_string(value)});
  }
  return macros;
}

}  // namespace vectune
