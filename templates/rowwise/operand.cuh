#pragma once

// Which element of a row stands at a column.
enum class Columns {
  each,    // [col]
  none,    // One for them all.
  groups,  // [col / Size]
  period,  // [col % Size]
};

// An array of an op. If it has both rows and columns, the rows are `stride` elements apart.
template <class Number, bool HasRows = true, Columns Along = Columns::each, size_t Size = 1>
struct Operand {
  using Type = Number;
  using Element = typename Number::Element;
  static constexpr bool has_rows = HasRows;
  static constexpr bool is_dense = Along == Columns::each || Along == Columns::period;
  static constexpr bool is_full = HasRows && Along == Columns::each;
  static constexpr Columns columns = Along;
  static constexpr size_t size = Size;

  const void* start;
  size_t stride;

  __device__ __forceinline__ Element* at(size_t row, size_t col) const {
    Element* const first = static_cast<Element*>(const_cast<void*>(start));
    if constexpr (Along == Columns::none) {
      return first + row;
    } else {
      const size_t place = Along == Columns::groups   ? col / Size
                           : Along == Columns::period ? col % Size
                                                      : col;
      return first + (HasRows ? row * stride : 0) + place;
    }
  }
};
