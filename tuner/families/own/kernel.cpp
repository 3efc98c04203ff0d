#include "tuner/families/own/kernel.hpp"

#include <fmt/format.h>

#include "tuner/lang/statements.hpp"

namespace vectune {
namespace {

std::vector<Operand> checked_arguments(const OwnKernel& own) {
  return filtered(own.arguments,
                  [&](const Operand& each) { return contains(words_in(own.check), each.name); });
}

std::string instantiated(const std::string& text, const Config& config, Dtype dtype) {
  const auto filled_in = [&](const std::string& word) {
    const Value* value = config.find(word);
    return value != nullptr ? to_string(*value) : word == "dtype" ? cuda_type(dtype) : word;
  };
  const std::size_t bracket = std::min(text.find('<'), text.size());
  return text.substr(0, bracket) + with_words(text.substr(bracket), filled_in);
}

}  // namespace

NamedFormula check_formula(const OwnKernel& own) {
  NamedFormula formula = parse_formula(
      own.check, mapped(filtered(checked_arguments(own), &Operand::is_scalar), &Operand::name));
  if (formula.has_rows) {
    throw bad_input(
        "a check works element by element, and knows no rows or columns. Give a reference kernel, "
        "or files of expected results");
  }
  return formula;
}

Dtype require_own_dtype(Dtype dtype) {
  if (!is_fp8(dtype)) return dtype;
  throw bad_input(name_of(dtype) + " is only for expressions. Give your kernel its bytes as u8");
}

Dtype check_dtype(const OwnKernel& own, Dtype dtype) {
  const bool is_whole = std::ranges::all_of(checked_arguments(own), [&](const Operand& each) {
    return each.is_scalar() || is_integer(each.dtype(dtype));
  });
  return is_whole ? Dtype::i32 : Dtype::f64;
}

std::vector<std::string> scalar_warnings(const OwnKernel& own) {
  std::vector<std::string> warnings;
  for (const Operand& each : own.arguments) {
    const bool is_whole = each.timed_value && !each.type.empty() && each.type != "bool" &&
                          is_integer(parse_dtype(each.type));
    if (!is_whole || contains(words_in(own.check), each.name)) continue;
    warnings.push_back(fmt::format(
        "the export takes {0} from its caller, but only {0} = {1:.0f} was checked, and neither the "
        "grid nor any length follows it. To fix it write value = \"{1:.0f}\", or name it in axes",
        each.name, *each.timed_value));
  }
  return warnings;
}

std::string kernel_name(const OwnLaunch& launch, const Config& config, Dtype dtype) {
  return instantiated(launch.kernel, config, dtype);
}

std::string variable_name(const OwnKernel& own, const std::string& constant, Dtype dtype) {
  return instantiated(own.variables.at(constant), {}, dtype);
}

std::vector<std::string> variable_names(const OwnKernel& own, const OwnCall& call, Dtype dtype) {
  return mapped(constants_of(own, call),
                [&](const std::string& name) { return variable_name(own, name, dtype); });
}

std::vector<std::string> constants_of(const OwnKernel& own, const OwnCall& call) {
  const auto names = mapped(filtered(own.arguments, &Operand::is_symbol), &Operand::name);
  return filtered(names, [&](const std::string& name) {
    return call.source.path == own.call.source.path || call.source.identifiers.contains(name);
  });
}

}  // namespace vectune
