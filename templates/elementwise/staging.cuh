#pragma once

#include "common.cuh"

extern __shared__ __align__(128) Vector<16> staging[];  // A tile of each input.

template <class Config, class Op>
__device__ __forceinline__ void drain_staging(const Arrays<Op>& v, size_t start, size_t count) {
#pragma unroll
  for (unsigned i = 0; i < Config::unroll; ++i) {
    const unsigned place = 32 * i + place_in_tile<Config>();
    const size_t at = start + place;
    if (at >= count) continue;
    Vector<16> x[Op::inputs], y[Op::outputs];
    for (int k = 0; k < Op::inputs; ++k) x[k] = staging[k * tile<Config> + place];
    Op::combine(v, x, y);
    store_outputs<Config>(v, at, y);
  }
}
