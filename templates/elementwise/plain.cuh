#pragma once

#include "common.cuh"

// Each thread loads `unroll` vectors of each input into registers, combines them and stores them.
template <class Op, class Config>
__device__ __forceinline__ void plain(const Arrays<Op>& v) {
  constexpr int unroll = Config::unroll;
  using V = Vector<Config::vec_bytes>;

  for_each_tile<Config>(v, [&](size_t start, size_t count) {
    const size_t first = start + place_in_tile<unroll>();
    if (first >= count) return;
    const size_t left = count - first;

    List<V, Op::inputs> x[unroll];
#pragma unroll
    for (unsigned i = 0; i < unroll; ++i) {
      if (i > 0 && 32 * i >= left) continue;
#pragma unroll
      for (int k = 0; k < Op::inputs; ++k) {
        x[i][k] = load<Config::load>(input<V>(v, k, first + 32 * i));
      }
    }
    prefetch_ahead<Config>(v, start, count);
#pragma unroll
    for (unsigned i = 0; i < unroll; ++i) {
      if (i == 0 || 32 * i < left) finish_vector<Config::store>(v, first + 32 * i, x[i]);
    }
  });
}
