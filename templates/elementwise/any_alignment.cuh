#pragma once

#include "common.cuh"

// Runs the config on arrays that are aligned for its vectors, and others an element at a time.
template <class Config, class Op>
__device__ __forceinline__ void run_at_any_alignment(const Arrays<Op>& v) {
  const auto at = [](const void* array) { return reinterpret_cast<size_t>(array); };
  if ((at(v.a) | at(v.b) | at(v.c)) % Config::vec_bytes == 0) return Config::run(v);

  await_producer<Config::dependent>();
  const size_t threads = size_t{gridDim.x} * blockDim.x;
#pragma unroll 1
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < v.n; i += threads) {
    do_element(v, i);
  }
}
