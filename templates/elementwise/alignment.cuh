#pragma once

#include "arrays.cuh"

// Whether every array, and every planar row, starts at a multiple of `bytes`.
template <class Op>
__host__ __device__ bool is_aligned(const Arrays<Op>& v, size_t bytes) {
  size_t bits = reinterpret_cast<size_t>(v.workspace);
  if constexpr (Op::layout == Layout::planar) bits |= v.n * sizeof(*v.out[0]);
  for (const void* array : v.in) bits |= reinterpret_cast<size_t>(array);
  for (const void* array : v.out) bits |= reinterpret_cast<size_t>(array);
  return bits % bytes == 0;
}
