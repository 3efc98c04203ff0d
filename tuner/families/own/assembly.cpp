#include "tuner/families/own/assembly.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/families/own/declared_types.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_parameters = 32;
constexpr std::size_t most_arguments = 64;

bool mentions(const std::vector<std::string>& texts, const std::string& name) {
  return contains(words_in(join(texts, " ")), name);
}

std::string template_arguments(const std::string& kernel) {
  return kernel.substr(std::min(kernel.find('<'), kernel.size()));
}

Value checked_value(const std::string& name, const std::string& text) {
  if (parse_integer(text).value_or(-1) >= 0 || is_identifier(text)) return parse_value(text);
  throw bad_input(
      fmt::format("{} takes whole numbers from 0, or single words, not {}", name, quote(text)));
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

}  // namespace

void add_parameter(SpaceDefinition& space, const std::string& name,
                   const std::vector<std::string>& values) {
  if (!is_identifier(name) || mentions({"n arch cache dtype element_bytes in not and or"}, name))
    throw bad_input(quote(name) + " cannot name a parameter. Keys of the job go above [space]");
  if (values.empty() || values.size() > SpaceRules::max_values)
    throw bad_input(fmt::format("{} needs from 1 to {} values", name, SpaceRules::max_values));
  if (space.parameters.size() == most_parameters)
    throw bad_input(fmt::format("a job may have at most {} parameters", most_parameters));
  std::set<Value> distinct;
  for (const std::string& text : values) distinct.insert(checked_value(name, text));
  if (distinct.begin()->index() != distinct.rbegin()->index())
    throw bad_input(name + " takes numbers or words, not both");
  space.parameters.push_back({name, {distinct.begin(), distinct.end()}});
  space.default_config.settings.push_back({name, parse_value(values.front())});
}

SpaceDefinition space_of_one_config() {
  SpaceDefinition space;
  add_parameter(space, "kernel", {"plain"});
  return space;
}

void add_argument(OwnKernel& own, Operand argument) {
  if (!is_identifier(argument.name)) throw bad_input(quote(argument.name) + " is no name");
  if (contains(own.arguments, argument.name, &Operand::name))
    throw bad_input("two arguments are named " + argument.name);
  if (!argument.amount.empty() || argument.is_array())
    own.quantities(argument.is_array() ? Config() : own.space.default_config)
        .require(argument.amount);
  argument.fill = Operand::Fill::moderate;
  own.arguments.push_back(argument);
  if (own.arguments.size() > most_arguments ||
      std::ranges::count_if(own.arguments, &Operand::is_array) >
          std::ptrdiff_t{Formula::max_arrays}) {
    throw bad_input(fmt::format("a kernel may have at most {} arrays, and {} arguments in all",
                                Formula::max_arrays, most_arguments));
  }
}

void match_declaration(OwnKernel& own) {
  if (std::ranges::none_of(own.arguments, &Operand::is_written))
    throw bad_input("no array is out or inout, so there is nothing to check");
  if (const KernelDeclaration* declared = find_declaration(own.source, own.launch.kernel)) {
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

void set_check(OwnKernel& own, const std::string& check) {
  own.check = check;
  const NamedFormula formula = check_formula(own);
  canonical(formula);  // Throws if it is over the limits.
  const std::vector<Operand> uses = signature_of(operands_of(formula));
  for (const Operand& each : own.arguments) {
    const bool is_used = contains(uses, each.name, &Operand::name);
    const Operand use = is_used ? uses[index_in(uses, each.name, &Operand::name)] : Operand();
    if (use.is_written() != each.is_written()) {
      throw bad_input(fmt::format(
          each.is_written() ? fmt::runtime("the check gives {} no value")
                            : fmt::runtime("the check assigns to {}, which is not out or inout"),
          each.name));
    }
    if (use.is_read() && !each.is_read())
      throw bad_input(fmt::format("the check reads {}, so make it inout", each.name));
    if (use.is_array() && trim(each.amount) != "n")
      throw bad_input(fmt::format("the check names {}, so its length must be n. Or use a reference",
                                  each.name));
    if (is_used && !each.amount.empty()) own.quantities({}).require(each.amount);
  }
  const std::vector<std::string> names = mapped(own.arguments, &Operand::name);
  for (const Operand& use : uses) {
    if (!contains(names, use.name)) throw unknown_word("argument", use.name, names);
  }
}

void choose_macros(OwnKernel& own) {
  const std::string arguments = template_arguments(own.launch.kernel);
  std::vector<std::string> uses = {arguments, own.launch.shared, join(own.launch.block, " "),
                                   join(own.launch.grid, " ")};
  for (const Operand& each : own.arguments) uses.push_back(each.amount);
  const auto is_macro = [&](const std::string& name) {
    return own.source.identifiers.contains(name) && !mentions({arguments}, name);
  };
  if (is_macro("dtype") && !own.source.macros.contains("dtype")) own.macros.insert("dtype");
  if (own.space.default_config == space_of_one_config().default_config) return;
  for (const auto& [name, values] : own.space.parameters) {
    if (is_macro(name) && own.source.fixed_macros.contains(name)) {
      throw bad_input(fmt::format(
          "{0} defines {1} itself, so every config would be the same. Put #ifndef {1} around that",
          own.file, name));
    }
    if (is_macro(name) && declares_variable(own.source, name)) {
      throw bad_input(
          fmt::format("{} declares {}, but a parameter is defined as a macro. Remove the "
                      "declaration, or rename one of them",
                      own.file, name));
    }
    if (is_macro(name)) own.macros.insert(name);
    if (!is_macro(name) && !mentions(uses, name))
      throw bad_input(
          fmt::format("neither {} nor the launch uses the parameter {}", own.file, name));
  }
}

}  // namespace vectune
