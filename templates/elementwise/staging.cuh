#pragma once

#include "common.cuh"

// Dynamic shared memory holds a tile of each input. This is where that of input `k` begins.
template <class Config>
__device__ __forceinline__ Vector<16>* staged(int k) {
  extern __shared__ __align__(128) unsigned char vectune_staging[];
  return reinterpret_cast<Vector<16>*>(vectune_staging) + k * Config::block * Config::unroll;
}

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Finishes this thread's share of the staged tiles, which came from `start`.
template <class Config, class Op>
__device__ __forceinline__ void drain_staging(const Arrays<Op>& v, size_t start, size_t count) {
  const unsigned place = place_in_tile<Config::unroll>();
#pragma unroll
  for (unsigned i = 0; i < 32 * Config::unroll; i += 32) {
    if (start + place + i >= count) continue;
    Vector<16> x[Op::inputs];
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) x[k] = staged<Config>(k)[place + i];
    finish_vector<Config::store>(v, start + place + i, x);
  }
}
