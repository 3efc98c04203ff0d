#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tuner/core/error.hpp"

namespace vectune {

/// Reads the signs, names and numbers of an expression.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  /// Skips white space and comments, and returns where the next token begins.
  std::size_t position();
  bool at_end() { return position() == text_.size(); }
  /// Whether a line ended between the last token and the next.
  bool is_on_new_line();

  /// A sign that begins a longer one, as `*` does `*=`, is not taken from it.
  bool take(std::string_view sign);
  bool sees(std::string_view sign) { return text_.substr(position()).starts_with(sign); }
  void expect(std::string_view sign);
  std::optional<std::string> take_name();
  std::optional<double> take_number();

  /// Bad input, with the line that holds `at` and a caret under it.
  Error fault(std::size_t at, const std::string& what) const;

 private:
  std::string_view text_;
  std::size_t token_end_ = 0;
};

}  // namespace vectune
