#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/text.hpp"

namespace vectune {

/// A token of C++, or a whole preprocessor line. It points into the text that it was read from.
struct CodeToken {
  enum class Kind { word, literal, symbol, directive };

  Kind kind = Kind::symbol;
  std::string_view text;
  std::string_view lead;  ///< The blanks and comments before it.
  std::string_view file;
  int line = 0;
  std::vector<CodeToken> parts;  ///< Of a directive, after its `#`.

  bool is_word() const { return kind == Kind::word; }
  bool is_directive() const { return kind == Kind::directive; }
  /// Empty if there is none. Part 0 names the directive.
  std::string_view part(std::size_t index) const {
    return index < parts.size() ? parts[index].text : std::string_view();
  }
  /// With a blank before it, a bracket starts the macro's value.
  bool defines_macro_with_parameters() const {
    return part(0) == "define" && part(2) == "(" && parts[2].lead.empty();
  }
  bool opens_conditional() const { return part(0).starts_with("if"); }
  bool starts_next_branch() const { return part(0).starts_with("el"); }
  bool closes_conditional() const { return part(0) == "endif"; }
};

using CodeTokens = std::vector<CodeToken>;
using Names = std::set<std::string_view>;

/// Lines must end with '\n' alone. Throws bad input for a comment or raw string with no end.
CodeTokens tokenize_code(std::string_view text, std::string_view file);

/// Every identifier, those of directives too.
Names words_in(std::span<const CodeToken> tokens);

/// Bad input: "my.cu(12): message", as the compiler would place it.
Error error_at(const CodeToken& token, std::string_view message);

}  // namespace vectune
