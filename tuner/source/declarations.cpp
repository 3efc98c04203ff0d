#include "tuner/source/declarations.hpp"

#include "tuner/core/text.hpp"
#include "tuner/source/tokens.hpp"

namespace vectune {

const KernelDeclaration* find_declaration(const UserSource& source, std::string_view kernel) {
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  if (std::ranges::count(source.kernels, name, &KernelDeclaration::name) != 1) return nullptr;
  return &*std::ranges::find(source.kernels, name, &KernelDeclaration::name);
}

std::string bare_name(std::string_view name) {
  const std::string_view qualified = trim(name.substr(0, name.find('<')));
  return std::string(qualified.substr(qualified.rfind(':') + 1));
}

bool is_cpp_name(const std::string& name) {
  constexpr std::size_t longest = 500;
  const auto fits = [](char c) {
    return is_word_letter(c) || contains(std::string(":<>, ()+-*/"), c);
  };
  return is_identifier(bare_name(name)) && name.size() <= longest &&
         std::ranges::all_of(name, fits) && name.find("/*") == std::string::npos &&
         name.find("//") == std::string::npos;
}

void require_kernel(const UserSource& source, const std::string& kernel) {
  if (!is_cpp_name(kernel))
    throw bad_input(quote(kernel) + " is no kernel's name, such as add or ns::scale<dtype, 4>");
  const std::string name(trim(kernel.substr(0, kernel.find('<'))));
  const std::string last = bare_name(kernel);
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
  bool is_template = false;
  int depth = 0;
  for (const CodeToken& token : tokenize_code(source.device_text, "")) {
    const std::string text(token.text);
    if (is_open && depth == 0 && (text == ";" || text == ","))
      add_once(names, last_word + (is_template ? "<dtype>" : ""));
    is_template = text == "template" || (is_template && !is_among(text, "{ ;"));
    depth = !is_open ? 0 : depth + int{is_among(text, "[ (")} - int{is_among(text, "] )")};
    if (depth == 0 && is_identifier(text) && !text.starts_with("__")) last_word = text;
    is_open = text == "__constant__" || (is_open && !is_among(text, "= { ;"));
  }
  return names;
}

}  // namespace vectune
