#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vectune {

struct CsvRow {
  std::size_t line = 0;             ///< Where the row starts, from 1.
  std::vector<std::string> fields;  ///< Unquoted and trimmed.
};

/// Reads CSV as spreadsheets save it: a byte order mark, any line ending and quoted fields are
/// fine, and rows with nothing in them are left out. Throws bad input that names the line.
std::vector<CsvRow> parse_csv(std::string_view text);

}  // namespace vectune
