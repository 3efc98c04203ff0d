#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/error.hpp"

namespace vectune {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
/// "SumRows" for "sum_rows".
std::string capitalized(std::string_view name);

/// The pieces between separators, trimmed. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// The whole text as a decimal integer, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);
bool is_word_letter(char c);
bool is_identifier(std::string_view text);

/// Text with control characters replaced by spaces, safe on one line of a terminal.
std::string one_line(std::string_view text);

/// A user's text in quotes for a message, shortened if it is long.
std::string quote(std::string_view text);

/// The error for a word that is none of `known`. It suggests the closest and lists them all.
Error unknown_word(std::string_view what, std::string_view word,
                   const std::vector<std::string>& known);

/// Sixteen hex digits that identify the bytes.
std::string fingerprint(std::string_view bytes);

}  // namespace vectune
