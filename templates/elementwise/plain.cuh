#pragma once

#include "common.cuh"

// Each thread loads `unroll` vectors of each input into registers, adds them and stores them.
template <class Op, class Config>
__device__ __forceinline__ void plain(const Arrays<Op>& arrays) {
  constexpr int unroll = Config::unroll;
  constexpr int bytes = Config::vec_bytes;

  for_each_tile<Config>(arrays, [](const Vectors<bytes>& v, size_t start) {
    const size_t first = start + place_in_tile<unroll>();
    if (first >= v.count) return;
    const size_t left = v.count - first;

    Vector<bytes> a[unroll], b[unroll];
#pragma unroll
    for (unsigned k = 0; k < unroll; ++k) {
      if (k == 0 || 32 * k < left) {
        a[k] = load<Config::load>(v.a + first + 32 * k);
        b[k] = load<Config::load>(v.b + first + 32 * k);
      }
    }
    prefetch_ahead<Config>(v, start);
#pragma unroll
    for (unsigned k = 0; k < unroll; ++k) {
      if (k == 0 || 32 * k < left)
        store<Config::store>(v.c + first + 32 * k, combine<Op>(a[k], b[k]));
    }
  });
}
