#pragma once

#include "arrays.cuh"

// The memory of one array.
struct Span {
  size_t start;
  size_t bytes;

  Span(const void* array, size_t size) : start(reinterpret_cast<size_t>(array)), bytes(size) {}
  bool exists(size_t alignment) const { return start != 0 && start % alignment == 0; }
  bool is_apart_from(const Span& other) const {
    return start < other.start ? other.start - start >= bytes : start - other.start >= other.bytes;
  }
};

// The arrays exist and are aligned for their elements, and each output either is an input or lies
// apart from it. With a shifted overlap the result would depend on the order of the threads.
template <class Op>
bool is_valid(const Arrays<Op>& v) {
  constexpr size_t size = sizeof(*v.out[0]);
  for (int i = 0; i < Op::outputs; ++i) {
    const Span out(v.out[i], v.n * size);
    if (!out.exists(size)) return false;
    for (int k = 0; k < i; ++k) {
      if (!out.is_apart_from({v.out[k], out.bytes})) return false;
    }
    for (int k = 0; k < Op::inputs; ++k) {
      const Span in(v.in[k], out.bytes);
      if (!in.exists(size) || (in.start != out.start && !in.is_apart_from(out))) return false;
    }
  }
  return true;
}

// The same for a sum, whose input, output and workspace must all lie apart.
template <class Op>
bool are_apart(const Arrays<Op>& v, size_t in_bytes, size_t out_bytes, size_t workspace_bytes) {
  constexpr size_t size = sizeof(*v.out[0]);
  const Span in(v.in[0], in_bytes), out(v.out[0], out_bytes), work(v.workspace, workspace_bytes);
  return in.exists(size) && out.exists(size) && in.is_apart_from(out) &&
         (work.bytes == 0 || (work.exists(8) && work.is_apart_from(in) && work.is_apart_from(out)));
}
