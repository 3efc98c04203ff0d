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

// Adds this thread's share of the staged tiles, which came from `start`.
template <class Op, class Config>
__device__ __forceinline__ void drain_staging(const Vectors<16>& v, size_t start) {
  const unsigned place = place_in_tile<Config::unroll>();
  const Vector<16>* a = staging_area() + place;
  const Vector<16>* b = a + Config::block * Config::unroll;
  Vector<16>* c = v.c + (start + place);
#pragma unroll
  for (unsigned k = 0; k < 32 * Config::unroll; k += 32) {
    if (start + place + k < v.count) store<Config::store>(c + k, combine<Op>(a[k], b[k]));
  }
}
