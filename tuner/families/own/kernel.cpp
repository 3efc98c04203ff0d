#include "tuner/families/own/kernel.hpp"

#include "tuner/lang/statements.hpp"

namespace vectune {
namespace {

std::vector<Operand> checked_arguments(const OwnKernel& own) {
  return filtered(own.arguments,
                  [&](const Operand& each) { return contains(words_in(own.check), each.name); });
}

}  // namespace

NamedFormula check_formula(const OwnKernel& own) {
  return parse_formula(
      own.check, mapped(filtered(checked_arguments(own), &Operand::is_scalar), &Operand::name));
}

Dtype check_dtype(const OwnKernel& own, Dtype dtype) {
  const bool is_whole = std::ranges::all_of(checked_arguments(own), [&](const Operand& each) {
    return each.is_scalar() || is_integer(each.dtype(dtype));
  });
  return is_whole ? Dtype::i32 : Dtype::f64;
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
