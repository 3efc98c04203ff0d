#include "tuner/families/own/binding.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/declared_types.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

bool mentions(const std::vector<std::string>& texts, const std::string& name) {
  return contains(words_in(join(texts, " ")), name);
}

std::string template_arguments(const std::string& kernel) {
  return kernel.substr(std::min(kernel.find('<'), kernel.size()));
}

void match_parameter(Operand& argument, const KernelDeclaration::Parameter& declared) {
  // A type that is not known may be a pointer under another name. The compiler decides.
  const std::string type = declared.is_pointer ? "" : scalar_type_named(declared.type);
  if (argument.is_array() ? !type.empty() : declared.is_pointer) {
    throw bad_input(fmt::format("{} is {}, but in its place the kernel takes the {} {}",
                                argument.name, argument.is_array() ? "an array" : "a scalar",
                                declared.is_pointer ? "pointer" : "scalar", declared.name));
  }
  if (argument.is_written() && declared.is_const) {
    throw bad_input(fmt::format("{} is written, but in its place the kernel takes the const {}",
                                argument.name, declared.name));
  }
  const bool is_narrow = dtype_named(declared.type) || mentions({declared.type}, "bool") ||
                         mentions({declared.type}, "char") || mentions({declared.type}, "short");
  if (!declared.is_pointer && type.empty() && is_narrow) {
    throw bad_input(
        fmt::format("the kernel takes {} as {}, and a scalar must be an int, a 64-bit integer, a "
                    "float or a double",
                    declared.name, declared.type));
  }
  if (type.empty()) return;
  if (!argument.type.empty() && argument.type != type) {
    throw bad_input(fmt::format("{} is an {}, but the kernel takes it as {}", argument.name,
                                argument.type, declared.type));
  }
  argument.type = type;
}

void match_declaration(OwnKernel& own) {
  if (std::ranges::none_of(own.arguments, &Operand::is_written))
    throw bad_input("no array is out or inout, so there is nothing to check");
  if (const KernelDeclaration* declared =
          find_declaration(own.call.source, own.call.launches.front().kernel)) {
    if (declared->parameters.size() != own.arguments.size()) {
      throw bad_input(fmt::format("{} takes {} arguments, and the job has {}", declared->name,
                                  declared->parameters.size(), own.arguments.size()));
    }
    for (std::size_t i = 0; i < own.arguments.size(); ++i)
      match_parameter(own.arguments[i], declared->parameters[i]);
  }
  for (const Operand& each : own.arguments) {
    const double value = each.timed_value.value_or(0);
    if (each.type.starts_with('i') && value != std::trunc(value))
      throw bad_input(fmt::format("the {} {} cannot be {}", each.type, each.name, value));
  }
}

void choose_macros(OwnKernel& own) {
  const std::string arguments = template_arguments(own.call.launches.front().kernel);
  std::vector<std::string> uses = {arguments, own.call.launches.front().shared,
                                   join(own.call.launches.front().block, " "),
                                   join(own.call.launches.front().grid, " ")};
  for (const Operand& each : own.arguments) uses.push_back(each.amount);
  const auto is_macro = [&](const std::string& name) {
    return own.call.source.identifiers.contains(name) && !mentions({arguments}, name);
  };
  if (is_macro("dtype") && !own.call.source.macros.contains("dtype")) own.macros.insert("dtype");
  if (own.job.empty() || own.space.default_config == space_of_one_config().default_config) return;
  for (const auto& [name, values] : own.space.parameters) {
    if (is_macro(name) && own.call.source.fixed_macros.contains(name)) {
      throw bad_input(fmt::format(
          "{0} defines {1} itself, so every config would be the same. Put #ifndef {1} around that",
          own.call.file, name));
    }
    if (is_macro(name) && declares_variable(own.call.source, name)) {
      throw bad_input(
          fmt::format("{} declares {}, but a parameter is defined as a macro. Remove the "
                      "declaration, or rename one of them",
                      own.call.file, name));
    }
    if (is_macro(name)) own.macros.insert(name);
    if (!is_macro(name) && !mentions(uses, name))
      throw bad_input(
          fmt::format("neither {} nor the launch uses the parameter {}", own.call.file, name));
  }
}

}  // namespace

void bind_to_source(OwnKernel& own) {
  match_declaration(own);
  choose_macros(own);
}

}  // namespace vectune
