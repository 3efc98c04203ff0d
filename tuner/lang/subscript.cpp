#include "tuner/lang/subscript.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/core/text.hpp"
#include "tuner/lang/scanner.hpp"

namespace vectune {
namespace {

using Columns = Subscript::Columns;

constexpr int most_columns = 1 << 30;

}  // namespace

int columns_sharing(const Subscript& subscript) {
  if (subscript.columns == Columns::none) return 0;
  return subscript.columns == Columns::groups ? subscript.size : 1;
}

std::string name_of(Columns columns) {
  return split("each none groups period", ' ').at(static_cast<int>(columns));
}

std::string to_string(const Subscript& subscript) {
  std::vector<std::string> parts;
  if (subscript.has_rows) parts.emplace_back("row");
  if (subscript.columns == Columns::each) parts.emplace_back("col");
  if (subscript.size != 0) {
    parts.push_back(
        fmt::format("col {} {}", subscript.columns == Columns::groups ? '/' : '%', subscript.size));
  }
  return '[' + join(parts, ", ") + ']';
}

int take_column_count(Scanner& scanner) {
  const std::size_t at = scanner.position();
  const double count = scanner.take_number().value_or(0);
  if (count < 2 || count > most_columns || count != std::trunc(count))
    throw scanner.fault(at, "expected a number of columns, from 2 to 2^30");
  return static_cast<int>(count);
}

std::optional<Subscript> take_subscript(Scanner& scanner) {
  if (!scanner.take("[")) return std::nullopt;
  const std::size_t at = scanner.position();
  std::optional<std::string> name = scanner.take_name();
  if ((name == "i" || name == "idx") && scanner.take("]")) return std::nullopt;

  Subscript subscript{.has_rows = name == "row"};
  if (subscript.has_rows && scanner.take("]")) return Subscript{.columns = Columns::none};
  if (subscript.has_rows && scanner.take(",")) name = scanner.take_name();
  if (name == "col" && (scanner.take("//") || scanner.take("/"))) {
    subscript.columns = Columns::groups;
  } else if (name == "col" && scanner.take("%")) {
    subscript.columns = Columns::period;
  }
  if (subscript.columns != Columns::each) subscript.size = take_column_count(scanner);
  if (name == "col" && scanner.take("]")) return subscript;
  throw scanner.fault(at,
                      "an expression works element by element: the only indices are [i], [row], "
                      "[col] and [row, col], where col may be such as col / 128 or col % 64");
}

}  // namespace vectune
