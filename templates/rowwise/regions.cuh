#pragma once

#include "operand.cuh"

// The memory of one array in a call, in bytes. Host code.
struct Region {
  enum Use { read, rotated, written };

  Use use;
  bool is_dense, is_full;
  size_t element, start, rows, width, stride;

  template <class Array>
  Region(const Array& array, Use its_use, size_t all_rows, size_t cols)
      : use(its_use),
        is_dense(Array::is_dense),
        is_full(Array::is_full),
        element(sizeof(typename Array::Element)),
        start(reinterpret_cast<size_t>(array.start)),
        rows(Array::has_rows ? all_rows : 1),
        width(element * (Array::columns == Columns::none     ? 1
                         : Array::columns == Columns::period ? Array::size
                                                             : cols / Array::size)),
        stride(rows > 1 ? element * array.stride : 0) {}

  size_t end() const { return start + (rows - 1) * stride + width; }

  // The rows of two arrays may take turns, as those of the halves of one array do.
  bool is_apart_from(const Region& other) const {
    if (end() <= other.start || other.end() <= start) return true;
    if (other.start < start) return other.is_apart_from(*this);
    if (stride == 0 || stride != other.stride) return false;
    const size_t shift = (other.start - start) % stride;
    return shift >= width && stride - shift >= other.width;
  }

  bool can_be_overwritten_by(const Region& output) const {
    return use == read && is_full && output.is_full && start == output.start &&
           stride == output.stride && element == output.element;
  }
};

// The arrays exist and are aligned for their elements, and each output either is an input or lies
// apart from it. With any other overlap the result would depend on the order of the threads.
template <size_t Count>
bool are_valid(const Region (&regions)[Count]) {
  for (const Region& own : regions) {
    if (own.start == 0 || own.start % own.element != 0) return false;
    if (own.use != Region::written) continue;
    if (own.rows > 1 && own.stride < own.width) return false;
    for (const Region& other : regions) {
      if (&other != &own && !own.is_apart_from(other) && !other.can_be_overwritten_by(own))
        return false;
    }
  }
  return true;
}

// Whether vectors of so many elements can be moved whole, in units of up to 16 bytes.
template <size_t Count>
bool are_aligned(const Region (&regions)[Count], size_t lanes) {
  for (const Region& own : regions) {
    const size_t unit = lanes * own.element < 16 ? lanes * own.element : 16;
    if (own.is_dense && (own.start | own.stride) % unit != 0) return false;
  }
  return true;
}
