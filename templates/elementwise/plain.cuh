#pragma once

#include "common.cuh"

// Each thread loads `unroll` vectors of each input into registers, combines them and stores them.
template <class Op, class Config>
__device__ __forceinline__ void plain(const Arrays<Op>& v) {
  using V = Vector<Config::vec_bytes>;
  for_each_tile<Config>(v, [&](size_t start, size_t count) {
    const size_t first = start + place_in_tile<Config>();
    if (first >= count) return;
    V x[Config::unroll][Op::slots], y[Op::outputs];
#pragma unroll
    for (unsigned i = 0; i < Config::unroll; ++i) {
      if (i > 0 && 32 * i >= count - first) continue;
      [[maybe_unused]] const size_t at = first + 32 * i;
      if constexpr (Op::inputs > 0) load_vector<Config::load1>(x[i][0], input<V>(v, 0, at));
      if constexpr (Op::inputs > 1) load_vector<Config::load2>(x[i][1], input<V>(v, 1, at));
      if constexpr (Op::inputs > 2) load_vector<Config::load3>(x[i][2], input<V>(v, 2, at));
      if constexpr (Op::inputs > 3) {
#pragma unroll
        for (int k = 3; k < Op::inputs; ++k) load_vector<Config::load>(x[i][k], input<V>(v, k, at));
      }
    }
    if constexpr (Config::prefetch_kib > 0) prefetch_ahead<Config>(v, start, count);
#pragma unroll
    for (unsigned i = 0; i < Config::unroll; ++i) {
      if (i > 0 && 32 * i >= count - first) continue;
      const size_t at = first + 32 * i;
      Op::combine(v, x[i], y);
      store_outputs<Config>(v, at, y);
    }
  });
}
