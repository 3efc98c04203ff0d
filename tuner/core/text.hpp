#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/error.hpp"
#include "tuner/core/lists.hpp"

namespace vectune {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
/// "AddF16" for "add_f16".
std::string capitalized(std::string_view name);

/// The pieces between separators, trimmed. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// The whole text as a decimal integer, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);
bool is_word_letter(char c);
bool is_identifier(std::string_view text);
/// The names and numbers in the text, among empty strings.
std::vector<std::string> words_in(std::string_view text);
/// The text, with what `replace` gives for each name or number, and for each character between.
std::string with_words(std::string_view text,
                       const std::function<std::string(const std::string&)>& replace);
/// Whether `word` is one of those that single spaces separate in `list`.
bool is_among(std::string_view word, std::string_view list);

/// Text with control characters replaced by spaces, safe on one line of a terminal.
std::string one_line(std::string_view text);

/// A user's text in quotes for a message, shortened if it is long.
std::string quote(std::string_view text);

/// The error for a word that is none of `known`. It suggests the closest and lists them all.
Error unknown_word(std::string_view what, std::string_view word,
                   const std::vector<std::string>& known);

/// The enumerator that `word` names, where `names` is in the order of the enum.
template <class Enum>
Enum parse_name(std::string_view what, std::string_view word,
                const std::vector<std::string>& names) {
  if (!contains(names, word)) throw unknown_word(what, word, names);
  return static_cast<Enum>(index_in(names, word));
}

/// Sixteen hex digits that identify the bytes.
std::string fingerprint(std::string_view bytes);

}  // namespace vectune
