#pragma once

#include "common.cuh"

// Each thread loads `unroll` vectors of each input into registers, adds them and stores them.
template <class Op, class Config>
__device__ __forceinline__ void plain(const Arrays<Op>& v) {
  constexpr int bytes = Config::vec_bytes;
  constexpr int unroll = Config::unroll;
  const size_t vectors = whole_vectors<bytes>(v);
  const unsigned tile = blockDim.x * unroll;
  await_producer<Config::dependent>();

#pragma unroll 1
  for (size_t start = size_t{blockIdx.x} * tile; start < vectors;
       start += size_t{gridDim.x} * tile) {
    const size_t first = start + place_in_tile<unroll>();
    Vector<bytes> a[unroll], b[unroll];
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (const size_t i = first + 32 * k; i < vectors) {
        a[k] = load<Config::load, bytes>(v.a, i);
        b[k] = load<Config::load, bytes>(v.b, i);
      }
    }
    prefetch_ahead<Config::prefetch_kib, bytes>(v, start, tile);
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (const size_t i = first + 32 * k; i < vectors) {
        store<Config::store>(v.c, i, combine<Op>(a[k], b[k]));
      }
    }
  }
  do_elements(v, vectors * (bytes / sizeof(*v.c)), v.n);
}
