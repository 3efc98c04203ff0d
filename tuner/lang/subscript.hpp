#pragma once

#include <optional>
#include <string>

namespace vectune {

#include "templates/probe/subscript.cuh"

class Scanner;

inline bool operator==(const Subscript& a, const Subscript& b) {
  return a.has_rows == b.has_rows && a.columns == b.columns && a.size == b.size;
}

/// Whether the array has an element for each row and column.
inline bool is_full(const Subscript& subscript) { return subscript == Subscript(); }

/// How many adjacent columns have one element. 0 for a whole row.
int columns_sharing(const Subscript& subscript);

/// The enumerator's.
std::string name_of(Subscript::Columns columns);
/// "[row, col / 128]"
std::string to_string(const Subscript& subscript);

/// Takes what follows an array's name. Nothing for no brackets, or for `[i]`.
std::optional<Subscript> take_subscript(Scanner& scanner);

/// Takes the number of columns in a group or a period.
int take_column_count(Scanner& scanner);

}  // namespace vectune
