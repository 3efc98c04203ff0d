#include "tuner/search/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

struct Cursor {
  std::string_view rest;
  std::size_t line = 1;
};

bool take(Cursor& cursor, std::string_view prefix) {
  if (!cursor.rest.starts_with(prefix)) return false;
  cursor.rest.remove_prefix(prefix.size());
  return true;
}

bool take_line_end(Cursor& cursor) {
  if (!take(cursor, "\r\n") && !take(cursor, "\n") && !take(cursor, "\r")) return false;
  ++cursor.line;
  return true;
}

std::string_view take_bare(Cursor& cursor) {
  const auto ends_field = [](char c) { return c == ',' || c == '\n' || c == '\r'; };
  const std::string_view text(cursor.rest.begin(), std::ranges::find_if(cursor.rest, ends_field));
  cursor.rest.remove_prefix(text.size());
  return trim(text);
}

std::string take_field(Cursor& cursor) {
  while (take(cursor, " ")) continue;
  if (!take(cursor, "\"")) return std::string(take_bare(cursor));

  const std::size_t opened = cursor.line;
  std::string field;
  while (true) {
    if (cursor.rest.empty()) throw bad_input(fmt::format("line {}: a quote is not closed", opened));
    if (take(cursor, "\"\"")) {
      field += '"';
    } else if (take(cursor, "\"")) {
      break;
    } else if (take_line_end(cursor)) {
      field += '\n';
    } else {
      field += cursor.rest.front();
      cursor.rest.remove_prefix(1);
    }
  }
  if (const std::string_view stray = take_bare(cursor); !stray.empty()) {
    throw bad_input(fmt::format("line {}: {} follows a closing quote", cursor.line, quote(stray)));
  }
  return std::string(trim(field));
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw bad_input("the file is binary or UTF-16: save it as CSV in UTF-8");
  }
  Cursor cursor{text};
  take(cursor, "\xEF\xBB\xBF");
  std::vector<CsvRow> rows;
  while (!cursor.rest.empty()) {
    CsvRow row{cursor.line, {}};
    do {
      row.fields.push_back(take_field(cursor));
    } while (take(cursor, ","));
    take_line_end(cursor);
    if (!std::ranges::all_of(row.fields, &std::string::empty)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace vectune
