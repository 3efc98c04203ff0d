#include "tuner/lang/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
}  // namespace

std::size_t Scanner::position() {
  std::size_t at = token_end_;
  for (;;) {
    at = std::min(text_.find_first_not_of(" \t\r\n", at), text_.size());
    if (!text_.substr(at).starts_with('#')) return at;
    at = std::min(text_.find('\n', at), text_.size());
  }
}

bool Scanner::is_on_new_line() { return text_.find('\n', token_end_) < position(); }

bool Scanner::take(std::string_view sign) {
  const std::string_view rest = text_.substr(position());
  if (!rest.starts_with(sign)) return false;
  for (const std::string_view longer : {"**", "+=", "-=", "*=", "/=", "<=", ">=", "==", "!="}) {
    if (longer != sign && rest.starts_with(longer)) return false;
  }
  token_end_ = position() + sign.size();
  return true;
}

void Scanner::expect(std::string_view sign) {
  if (!take(sign)) throw fault(position(), fmt::format("expected '{}'", sign));
}

std::optional<std::string> Scanner::take_name() {
  const std::string_view rest = text_.substr(position());
  const std::string name(rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_word_letter));
  if (name.empty() || is_digit(name.front())) return std::nullopt;
  token_end_ = position() + name.size();
  return name;
}

std::optional<double> Scanner::take_number() {
  const std::size_t at = position();
  if (at_end() || !(is_digit(text_[at]) || text_[at] == '.')) return std::nullopt;
  const char* const end = text_.data() + text_.size();
  double number = 0;
  auto [rest, error] = std::from_chars(text_.data() + at, end, number);
  if (error == std::errc::result_out_of_range) throw fault(at, "this number is out of range");
  if (rest != end && (*rest == 'f' || *rest == 'F')) ++rest;
  if (error != std::errc() || (rest != end && (is_word_letter(*rest) || *rest == '.'))) {
    throw fault(at, "this is not a number: write 2, 0.5 or 1e-3, and 2*x for a product");
  }
  token_end_ = rest - text_.data();
  return number;
}

Error Scanner::fault(std::size_t at, const std::string& what) const {
  // A fault at the end is shown behind the last token, not on an empty line after it.
  if (at == text_.size()) at = token_end_;
  const std::size_t start = text_.substr(0, at).rfind('\n') + 1;
  const std::string_view line = text_.substr(start, text_.find('\n', at) - start);
  return bad_input(
      fmt::format("bad expression: {}\n  {}\n  {:>{}}", what, one_line(line), '^', at - start + 1));
}

}  // namespace vectune
