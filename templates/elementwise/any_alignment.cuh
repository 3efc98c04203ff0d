#pragma once

#include "common.cuh"

// Slow, but right for any alignment, grid and GPU.
template <class Op, class Config>
__device__ __forceinline__ void by_elements(const Arrays<Op>& v) {
  const size_t threads = size_t{gridDim.x} * Config::block;
#pragma unroll 1
  for (size_t i = size_t{blockIdx.x} * Config::block + threadIdx.x; i < v.n; i += threads) {
    do_element(v, i);
  }
}
