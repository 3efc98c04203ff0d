#pragma once

// Which of an array's elements stands at a row and a column.
struct Subscript {
  enum class Columns {
    each,    // [col]
    none,    // One element for them all.
    groups,  // [col / size]
    period,  // [col % size]
  };

  bool has_rows = true;
  Columns columns = Columns::each;
  int size = 0;
};
