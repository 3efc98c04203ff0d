#include "tuner/source/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace vectune {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_token_letter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

class Lexer {
 public:
  Lexer(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  CodeTokens read() {
    CodeTokens tokens;
    bool in_directive = false;
    for (bool starts_line = true;; starts_line = false) {
      const std::string_view lead = take(blank_length(starts_line));
      if (rest_.empty()) return tokens;
      CodeToken token = {.lead = lead, .file = file_, .line = line_};
      token.text = take(token_length(token.kind));
      if (starts_line) in_directive = token.text == "#";
      if (in_directive && !starts_line) {
        CodeToken& directive = tokens.back();
        directive.text = {directive.text.begin(), token.text.end()};
        directive.parts.push_back(token);
      } else {
        if (in_directive) token.kind = CodeToken::Kind::directive;
        tokens.push_back(token);
      }
    }
  }

 private:
  char at(std::size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
    return taken;
  }

  std::size_t end_of(std::string_view closer, std::size_t start, std::string_view what) {
    const std::size_t found = rest_.find(closer, start);
    if (found != none) return found + closer.size();
    take(start);
    throw error_at({.file = file_, .line = line_}, fmt::format("this {} has no end", what));
  }

  std::size_t blank_length(bool& starts_line) {
    for (std::size_t i = 0;;) {
      if (at(i) == '/' && at(i + 1) == '*') {
        i = end_of("*/", i + 2, "comment");
      } else if (at(i) == '/' && at(i + 1) == '/') {
        while (i < rest_.size() && (at(i) != '\n' || at(i - 1) == '\\')) ++i;
      } else if (at(i) == '\\' && at(i + 1) == '\n') {
        i += 2;
      } else if (std::isspace(static_cast<unsigned char>(at(i))) != 0) {
        starts_line |= at(i++) == '\n';
      } else {
        return i;
      }
    }
  }

  std::size_t token_length(CodeToken::Kind& kind) {
    std::size_t i = 1;
    kind = CodeToken::Kind::literal;
    if (is_digit(at(0))) {
      while (is_token_letter(at(i)) || at(i) == '.' ||
             (at(i) == '\'' && is_token_letter(at(i + 1))))
        ++i;
      return i;
    }
    if (is_token_letter(at(0))) {
      while (is_token_letter(at(i))) ++i;
      if (at(i) == '"' && is_among(rest_.substr(0, i), "R LR uR UR u8R")) {
        const std::string_view mark = rest_.substr(i + 1, rest_.find('(', i) - i - 1);
        return end_of(fmt::format("){}\"", mark), i, "raw string");
      }
      kind = CodeToken::Kind::word;
      return i;
    }
    if (at(0) == '"' || at(0) == '\'') {
      while (i < rest_.size() && at(i) != at(0) && at(i) != '\n') i += at(i) == '\\' ? 2 : 1;
      if (at(i) == at(0)) return i + 1;  // Or else it is an apostrophe, as in an #error's text.
    }
    kind = CodeToken::Kind::symbol;
    // ">>" stays in two, since it may close two templates.
    return is_among(rest_.substr(0, 2), ":: -> ++ -- && || == != <= >= << ##") ? 2 : 1;
  }

  std::string_view rest_;
  std::string_view file_;
  int line_ = 1;
};

}  // namespace

CodeTokens tokenize_code(std::string_view text, std::string_view file) {
  return Lexer(text, file).read();
}

Names words_in(std::span<const CodeToken> tokens) {
  Names words;
  for (const CodeToken& token : tokens) {
    if (token.is_word()) words.insert(token.text);
    if (!token.parts.empty()) words.merge(words_in(std::span(token.parts).subspan(1)));
  }
  return words;
}

Error error_at(const CodeToken& token, std::string_view message) {
  return bad_input(fmt::format("{}({}): {}", token.file, token.line, message));
}

}  // namespace vectune
