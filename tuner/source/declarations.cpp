#include "tuner/source/declarations.hpp"

#include "tuner/core/text.hpp"
#include "tuner/source/tokens.hpp"

namespace vectune {

const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel) {
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  if (std::ranges::count(source.kernels, name, &KernelDeclaration::name) != 1) return nullptr;
  return &*std::ranges::find(source.kernels, name, &KernelDeclaration::name);
}

void require_kernel(const UserSource& source, const std::string& kernel) {
  constexpr std::size_t longest_kernel_name = 500;
  const auto fits = [](char c) {
    return is_word_letter(c) || contains(std::string(":<>, ()+-*/"), c);
  };
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  const std::string last = name.substr(name.rfind(':') + 1);
  if (!is_identifier(last) || kernel.size() > longest_kernel_name ||
      !std::ranges::all_of(kernel, fits) || kernel.find("/*") != std::string::npos ||
      kernel.find("//") != std::string::npos) {
    throw bad_input(quote(kernel) + " is no kernel's name, such as add or ns::scale<dtype, 4>");
  }
  const std::vector<std::string> names = mapped(source.kernels, &KernelDeclaration::name);
  // One that a macro writes has no declaration to be seen.
  const bool may_be_written =
      source.identifiers.contains(last) || source.device_text.find("##") != std::string::npos;
  const bool is_elsewhere = std::ranges::any_of(
      names, [&](const std::string& each) { return each != name && each.ends_with("::" + last); });
  if (!contains(names, name) && (is_elsewhere || !may_be_written)) {
    throw names.empty() ? bad_input("the source has no __global__ function " + quote(name))
                        : unknown_word("kernel", name, names);
  }
}

bool declares_variable(const UserSource& source, std::string_view name) {
  bool found = false;
  std::string_view before;
  for (const CodeToken& token : tokenize_code(source.device_text, "")) {
    if (token.part(0) == "ifndef" && token.part(1) == name) return false;
    found = found || (token.text == name && is_identifier(before) &&
                      !source.macros.contains(std::string(before)) &&
                      !is_among(before, "return case else do sizeof and or not"));
    if (!token.is_directive()) before = token.text;
  }
  return found;
}

std::vector<std::string> unset_constants(const UserSource& source) {
  std::vector<std::string> names;
  std::string last_word;
  bool is_open = false;
  int depth = 0;
  for (const CodeToken& token : tokenize_code(source.device_text, "")) {
    const std::string text(token.text);
    if (is_open && depth == 0 && (text == ";" || text == ",")) add_once(names, last_word);
    depth = !is_open ? 0 : depth + int{is_among(text, "[ (")} - int{is_among(text, "] )")};
    if (depth == 0 && is_identifier(text) && !text.starts_with("__")) last_word = text;
    is_open = text == "__constant__" || (is_open && !is_among(text, "= { ;"));
  }
  return names;
}

}  // namespace vectune
