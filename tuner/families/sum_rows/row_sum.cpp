#include "tuner/families/sum_rows/row_sum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// In the order of the enums.
const std::vector<std::string>& choices_for(std::string_view option) {
  static const std::map<std::string_view, std::vector<std::string>> words = {
      {"layout", {"planar", "interleaved"}},
      {"accumulate", {"f32", "native", "pairwise"}},
      {"producers", {"none", "store", "atomic", "vector_atomic"}},
      {"pieces", {"ordered", "scattered"}}};
  return words.at(option);
}

template <class Enum>
Enum parse_word(std::string_view option, std::string_view text) {
  static const std::map<std::string, std::string> aliases = {
      {"[k][n]", "planar"}, {"kn", "planar"}, {"[n/32][k][32]", "interleaved"},
      {"fp32", "f32"},      {"float", "f32"}, {"float32", "f32"}};
  std::string word = lowercase(trim(text));
  std::replace(word.begin(), word.end(), '-', '_');
  if (aliases.contains(word)) word = aliases.at(word);
  const std::vector<std::string>& words = choices_for(option);
  if (!contains(words, word)) throw unknown_word(option, text, words);
  return static_cast<Enum>(index_in(words, word));
}

int parse_rows(std::string_view text) {
  const auto rows = parse_integer(trim(text));
  if (!rows || *rows < 1 || *rows > RowSum::max_rows) {
    throw bad_input(fmt::format("rows takes whole numbers from 1 to {}, not {}", RowSum::max_rows,
                                quote(text)));
  }
  return static_cast<int>(*rows);
}

int add_rows(Formula& formula, int first, int count, bool pairwise) {
  if (count == 1) return formula.add({Operation::input, {}, first});
  const int split = pairwise ? (count + 1) / 2 : count - 1;
  return formula.add({Operation::add,
                      {add_rows(formula, first, split, pairwise),
                       add_rows(formula, first + split, count - split, pairwise)}});
}

}  // namespace

void set_option(RowSum& how, std::string_view option, std::string_view text) {
  if (option == "rows") how.rows = parse_rows(text);
  if (option == "layout") how.layout = parse_word<RowSum::Layout>(option, text);
  if (option == "accumulate") how.accumulate = parse_word<RowSum::Accumulate>(option, text);
  if (option == "producers") how.producers = parse_word<RowSum::Producers>(option, text);
  if (option == "pieces") how.pieces = parse_word<RowSum::Pieces>(option, text);
}

std::vector<std::pair<std::string, std::string>> options_of(const RowSum& how) {
  std::vector<std::pair<std::string, std::string>> options = {{"rows", std::to_string(how.rows)}};
  const auto add = [&](const char* option, auto value) {
    options.emplace_back(option, choices_for(option)[static_cast<int>(value)]);
  };
  if (!how.is_atomic()) {
    add("layout", how.layout);
    add("accumulate", how.accumulate);
  }
  if (how.has_producers()) {
    add("producers", how.producers);
    add("pieces", how.pieces);
  }
  return options;
}

RowSum normalized(RowSum how) {
  if (how.is_atomic()) {
    how.layout = RowSum::Layout::planar;
    how.accumulate = RowSum::Accumulate::native;
  }
  if (!how.has_producers()) how.pieces = RowSum::Pieces::ordered;
  return how;
}

std::string key_of(const RowSum& how) {
  std::string key = "sum_rows";
  for (const auto& [option, value] : options_of(how)) key += fmt::format(" {}={}", option, value);
  return key;
}

RowSum parse_row_sum(std::string_view key) {
  RowSum how{.rows = 1};
  for (const std::string& option : split(key, ' ')) {
    const std::vector<std::string> sides = split(option, '=');
    set_option(how, sides.front(), sides.back());
  }
  return normalized(how);
}

Formula formula_of(const RowSum& how) {
  Formula formula{.arrays = std::vector<Formula::Array>(how.rows, {true, {}})};
  const int sum = add_rows(formula, 0, how.rows, how.accumulate == RowSum::Accumulate::pairwise);
  formula.arrays.push_back({false, sum});
  return formula;
}

}  // namespace vectune
