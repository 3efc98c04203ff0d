#pragma once

#include "common.cuh"

// Dynamic shared memory: a tile of `a`, then a tile of `b`.
__device__ __forceinline__ Vector<16>* staging_area() {
  extern __shared__ __align__(128) unsigned char vectune_staging[];
  return reinterpret_cast<Vector<16>*>(vectune_staging);
}

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Adds this thread's share of the staged tiles, which hold `count` vectors from `start`.
template <class Op, class Config>
__device__ __forceinline__ void drain_staging(const Arrays<Op>& v, size_t start, unsigned count) {
  const Vector<16>* a = staging_area();
  const Vector<16>* b = a + blockDim.x * Config::unroll;
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
    if (const unsigned i = place_in_tile<Config::unroll>() + 32 * k; i < count) {
      store<Config::store>(v.c, start + i, combine<Op>(a[i], b[i]));
    }
  }
}
