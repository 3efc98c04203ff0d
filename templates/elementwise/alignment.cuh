#pragma once

#include "arrays.cuh"

#ifdef __CUDACC_RTC__
#define VECTUNE_ANYWHERE __device__
#else
#define VECTUNE_ANYWHERE __host__ __device__
#endif

// Whether every array, and every planar row, starts at a multiple of `bytes`.
template <class Op>
VECTUNE_ANYWHERE bool is_aligned(const Arrays<Op>& v, size_t bytes) {
  size_t bits = reinterpret_cast<size_t>(v.workspace);
  if (Op::layout == Layout::planar) bits |= v.n * sizeof(*v.out[0]);
  for (const void* array : v.in) bits |= reinterpret_cast<size_t>(array);
  for (const void* array : v.out) bits |= reinterpret_cast<size_t>(array);
  return bits % bytes == 0;
}

#undef VECTUNE_ANYWHERE
