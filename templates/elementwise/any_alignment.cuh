#pragma once

#include "alignment.cuh"
#include "common.cuh"

// Runs a config on arrays that are aligned for its vectors, and others an element at a time.
template <class Config>
struct AtAnyAlignment : Config {
  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {
    if (is_aligned(v, Config::vec_bytes)) return Config::run(v);

    await_producer<Config::dependent>();
    const size_t threads = size_t{gridDim.x} * blockDim.x;
#pragma unroll 1
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < v.n; i += threads) {
      do_element(v, i);
    }
  }
};
