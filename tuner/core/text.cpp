#include "tuner/core/text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

namespace vectune {
namespace {

constexpr std::size_t longest_quote = 60;

/// Two neighbours that are swapped count as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& fewest = edits[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      const std::size_t replaced = edits[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      fewest = std::min({replaced, edits[i - 1][j] + 1, edits[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        fewest = std::min(fewest, edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string capitalized(std::string_view name) {
  std::string result;
  for (std::string word : split(name, '_')) {
    word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
    result += word;
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

bool is_word_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::all_of(text.begin(), text.end(), is_word_letter);
}

std::vector<std::string> words_in(std::string_view text) {
  std::string spaced(text);
  std::replace_if(spaced.begin(), spaced.end(), std::not_fn(is_word_letter), ' ');
  return split(spaced, ' ');
}

std::string with_words(std::string_view text,
                       const std::function<std::string(const std::string&)>& replace) {
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::max(std::find_if_not(at, text.end(), is_word_letter), at + 1);
    result += replace(std::string(at, end));
    at = end;
  }
  return result;
}

bool is_among(std::string_view word, std::string_view list) {
  constexpr std::size_t none = std::string_view::npos;
  if (word.empty() || word.find(' ') != none) return false;
  for (std::size_t at = list.find(word); at != none; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

std::string one_line(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return result;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", one_line(text.substr(0, longest_quote)),
                     text.size() > longest_quote ? "..." : "");
}

Error unknown_word(std::string_view what, std::string_view word,
                   const std::vector<std::string>& known) {
  const std::string typed = lowercase(word.substr(0, longest_quote));
  std::size_t closest = typed.size() < 3 ? 1 : typed.size() < 7 ? 2 : 3;
  std::string advice;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(typed, lowercase(candidate));
    if (distance < closest) {
      closest = distance;
      advice = fmt::format(" Did you mean '{}'?", candidate);
    }
  }
  return bad_input(fmt::format("unknown {} {}.{} Choose from: {}", what, quote(word), advice,
                               join(known, ", ")));
}

std::string fingerprint(std::string_view bytes) {
  return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

}  // namespace vectune
