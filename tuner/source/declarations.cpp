#include "tuner/source/declarations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tuner/core/text.hpp"
#include "tuner/source/tokens.hpp"

namespace vectune {
namespace {

/// The statements that declare a variable of this name.
std::vector<std::span<const CodeToken>> declarations_of(const UserSource& source,
                                                        const CodeTokens& tokens,
                                                        std::string_view name) {
  constexpr std::string_view no_types =
      "return case else do sizeof and or not new const constexpr static volatile extern inline "
      "typedef typename __shared__ __device__ __constant__ __forceinline__";
  std::vector<std::span<const CodeToken>> found;
  std::size_t start = 0;
  std::string_view before;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].text == name && is_identifier(before) && !is_among(before, no_types) &&
        !source.macros.contains(std::string(before)) && !tokens[i + 1].is_word()) {
      std::size_t end = i;
      while (end < tokens.size() && !is_among(tokens[end].text, "; {")) ++end;
      found.push_back(std::span(tokens).subspan(start, end - start));
    }
    if (tokens[i].is_directive()) continue;
    before = tokens[i].text;
    if (is_among(before, "; { }")) start = i + 1;
  }
  return found;
}

/// By `#ifdef` or `defined`.
bool is_only_tested(const CodeTokens& tokens, std::string_view name) {
  bool is_tested = false;
  for (const CodeToken& token : tokens) {
    if (token.text == name) return false;
    for (std::size_t i = 1; i < token.parts.size(); ++i) {
      if (token.part(i) != name || is_among(token.part(i - 1), "define undef")) continue;
      if (!is_among(token.part(i - 1), "ifdef ifndef defined") &&
          (i < 2 || token.part(i - 2) != "defined"))
        return false;
      is_tested = true;
    }
  }
  return is_tested;
}

}  // namespace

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
  const CodeTokens tokens = tokenize_code(source.device_text, "");
  const auto expects_it = [&](const CodeToken& token) {
    return token.part(0) == "ifndef" && token.part(1) == name;
  };
  return std::ranges::none_of(tokens, expects_it) && !declarations_of(source, tokens, name).empty();
}

std::string doubt_about_parameter(const UserSource& source, std::string_view name) {
  const CodeTokens tokens = tokenize_code(source.device_text, "");
  if (is_only_tested(tokens, name))
    return "is only tested for being defined, which it is in every config, also at 0. Use #if";
  std::set<std::string_view> values;
  for (const FixedValue& fixed : fixed_values_in(tokens)) {
    if (fixed.name == name && fixed.is_macro) return "";
    if (fixed.name == name) values.insert(fixed.value);
  }
  if (values.size() > 1) {
    return fmt::format("replaces each constant of that name, though they differ: {}",
                       one_line(fmt::to_string(fmt::join(values, ", "))));
  }
  const auto is_fixed = [](std::span<const CodeToken> statement) {
    const Names words = words_in(statement);
    return (words.contains("const") || words.contains("constexpr")) &&
           std::ranges::none_of(words, [](auto word) {
             return is_among(word, "blockDim gridDim __global__ __device__");
           });
  };
  if (values.empty() && declares_variable(source, name) &&
      std::ranges::any_of(declarations_of(source, tokens, name), is_fixed))
    return "changes only the launch. The constant of that name is not set to plain numbers, and so "
           "keeps its value";
  return "";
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
