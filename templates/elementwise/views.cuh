#pragma once

#include "shape.cuh"
#include "skewed.cuh"

// The arrays exist and are aligned for their elements, and `c` either is an input or lies apart
// from it. With a shifted overlap the result would depend on the order of the threads.
template <class Op>
bool is_valid(const Arrays<Op>& v) {
  const size_t c = reinterpret_cast<size_t>(v.c);
  const auto suits = [&](const void* input) {
    const size_t at = reinterpret_cast<size_t>(input);
    const size_t gap = at < c ? c - at : at - c;
    return at != 0 && at % sizeof(*v.c) == 0 && (gap == 0 || gap / sizeof(*v.c) >= v.n);
  };
  return suits(v.a) && suits(v.b) && suits(v.c);
}

// The tuned kernels need arrays that start at a 32-byte sector. `Skewed` takes the rest.
template <class Op>
bool is_aligned(const Arrays<Op>& v) {
  const auto at = [](const void* array) { return reinterpret_cast<size_t>(array); };
  return (at(v.a) | at(v.b) | at(v.c)) % 32 == 0;
}

struct Skewed {
  static constexpr int block = 256, prefetch_kib = 1024;
  static constexpr Dependent dependent = Dependent::off;
  static constexpr Shape shape{block, /*tile_bytes=*/16 * block, /*staging_bytes=*/0, /*waves=*/0,
                               /*resident=*/1536};

  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {
    skewed<Op, Skewed>(v);
  }
};
