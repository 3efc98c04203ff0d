#include "src/job/own_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "tuner/core/text.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_parameters = 32;
constexpr std::size_t most_arguments = 64;
constexpr std::size_t longest_kernel_name = 500;

bool mentions(const std::vector<std::string>& texts, const std::string& name) {
  return std::ranges::count(words_of(join(texts, " ")), name) > 0;
}

std::string template_arguments(const std::string& kernel) {
  return kernel.substr(std::min(kernel.find('<'), kernel.size()));
}

Value checked_value(const std::string& name, const std::string& text) {
  if (parse_integer(text).value_or(-1) >= 0 || is_identifier(text)) return parse_value(text);
  throw bad_input(
      fmt::format("{} takes whole numbers from 0, or single words, not {}", name, quote(text)));
}

void match_parameter(OwnArgument& argument, const KernelDeclaration::Parameter& declared) {
  // A type that is not known may be a pointer under another name. The compiler decides.
  const std::string type = declared.is_pointer ? "" : scalar_type_named(declared.type);
  if (argument.is_array() ? !type.empty() : declared.is_pointer) {
    throw bad_input(fmt::format("{} is {}, but in its place the kernel takes the {} {}",
                                argument.name, argument.is_array() ? "an array" : "a scalar",
                                declared.is_pointer ? "pointer" : "scalar", declared.name));
  }
  if (argument.written && declared.is_const) {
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

void require_kernel(const UserSource& source, const std::string& kernel) {
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_:<>, ()+-*/").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  const std::string last = name.substr(name.rfind(':') + 1);
  if (!is_identifier(last) || kernel.size() > longest_kernel_name ||
      !std::ranges::all_of(kernel, fits) || kernel.find("/*") != std::string::npos ||
      kernel.find("//") != std::string::npos) {
    throw bad_input(quote(kernel) + " is no kernel's name, such as add or ns::scale<dtype, 4>");
  }
  std::vector<std::string> names;
  for (const KernelDeclaration& each : source.kernels) names.push_back(each.name);
  // One that a macro writes has no declaration to be seen.
  const bool is_elsewhere = std::ranges::any_of(
      names, [&](const std::string& each) { return each != name && each.ends_with("::" + last); });
  if (std::ranges::count(names, name) == 0 &&
      (is_elsewhere || !source.identifiers.contains(last))) {
    throw names.empty() ? bad_input("the source has no __global__ function " + quote(name))
                        : unknown_word("kernel", name, names);
  }
}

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

void add_argument(OwnKernel& own, const OwnArgument& argument) {
  if (!is_identifier(argument.name)) throw bad_input(quote(argument.name) + " is no name");
  if (std::ranges::count(own.arguments, argument.name, &OwnArgument::name) > 0)
    throw bad_input("two arguments are named " + argument.name);
  if (!argument.amount.empty() || argument.is_array())
    require_quantity(own, argument.amount,
                     argument.is_array() ? Config() : own.space.default_config);
  own.arguments.push_back(argument);
  if (own.arguments.size() > most_arguments ||
      std::ranges::count_if(own.arguments, &OwnArgument::is_array) >
          std::ptrdiff_t{Formula::max_arrays}) {
    throw bad_input(fmt::format("a kernel may have at most {} arrays, and {} arguments in all",
                                Formula::max_arrays, most_arguments));
  }
}

void match_declaration(OwnKernel& own) {
  if (std::ranges::none_of(own.arguments, &OwnArgument::written))
    throw bad_input("no array is out or inout, so there is nothing to check");
  if (const KernelDeclaration* declared = find_declaration(own.source, own.launch.kernel)) {
    if (declared->parameters.size() != own.arguments.size()) {
      throw bad_input(fmt::format("{} takes {} arguments, and the job has {}", declared->name,
                                  declared->parameters.size(), own.arguments.size()));
    }
    for (std::size_t i = 0; i < own.arguments.size(); ++i)
      match_parameter(own.arguments[i], declared->parameters[i]);
  }
  for (const OwnArgument& each : own.arguments) {
    if (each.type.starts_with('i') && each.timed_value != std::trunc(each.timed_value))
      throw bad_input(
          fmt::format("the {} {} cannot be {}", each.type, each.name, each.timed_value));
  }
}

void set_check(OwnKernel& own, const std::string& check) {
  own.check = check;
  const Op op = check_op(own);
  std::vector<std::string> names;
  for (const OwnArgument& each : own.arguments) {
    names.push_back(each.name);
    const auto found = std::ranges::find(op.arguments, each.name, &Argument::name);
    const Argument use = found != op.arguments.end() ? *found : Argument();
    if (use.output.has_value() != each.written) {
      throw bad_input(fmt::format(
          each.written ? fmt::runtime("the check gives {} no value")
                       : fmt::runtime("the check assigns to {}, which is not out or inout"),
          each.name));
    }
    if (use.input && !each.read)
      throw bad_input(fmt::format("the check reads {}, so make it inout", each.name));
    if ((use.input || use.output) && trim(each.amount) != "n")
      throw bad_input(fmt::format("the check names {}, so its length must be n. Or use a reference",
                                  each.name));
    if (use.scalar && !each.amount.empty()) require_quantity(own, each.amount, {});
  }
  for (const Argument& use : op.arguments) {
    if (std::ranges::count(names, use.name) == 0) throw unknown_word("argument", use.name, names);
  }
}

void choose_macros(OwnKernel& own) {
  const std::string arguments = template_arguments(own.launch.kernel);
  std::vector<std::string> uses = {arguments, own.launch.shared, join(own.launch.block, " "),
                                   join(own.launch.grid, " ")};
  for (const OwnArgument& each : own.arguments) uses.push_back(each.amount);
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
