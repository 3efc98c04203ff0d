#include "tuner/source/shell_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include <cctype>

#include "tuner/core/text.hpp"

namespace vectune {

std::vector<std::string> shell_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  const auto word = [&]() -> std::string& {
    if (!in_word) words.emplace_back();
    in_word = true;
    return words.back();
  };
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::string_view rest = text.substr(i + 1);
    if (open_quote != 0 && c == open_quote) {
      open_quote = 0;
    } else if (c == '\\' && open_quote != '\'' &&
               (rest.starts_with('\n') || rest.starts_with("\r\n"))) {
      i += rest.find('\n') + 1;
    } else if (c == '\\' && !rest.empty() &&
               (open_quote == 0 || (open_quote == '"' && rest.find_first_of("\"\\$`") == 0))) {
      word() += text[++i];
    } else if (open_quote != '\'' && (c == '`' || (c == '$' && !rest.empty() && rest[0] != ' '))) {
      throw bad_input(fmt::format(
          "no shell expands {} in the flags: write out its value",
          quote(text.substr(
              i, rest.find(' ') == std::string_view::npos ? text.size() : rest.find(' ') + 1))));
    } else if (open_quote == 0 && (c == '"' || c == '\'')) {
      open_quote = c;
      word();
    } else if (open_quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
    } else if (!in_word && c == '#') {
      while (i + 1 < text.size() && text[i + 1] != '\n') ++i;
    } else if ((c == ';' && open_quote == 0) || (!in_word && (c == '&' || c == '|' || c == '>'))) {
      break;
    } else {
      word() += c;
    }
  }
  if (open_quote != 0)
    throw bad_input(fmt::format("a {} in the flags is never closed", open_quote));
  return words;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '/';
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

}  // namespace vectune
