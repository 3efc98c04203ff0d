#pragma once

#include "plain.cuh"
#include "staging.cuh"

// Each thread copies its vectors to shared memory with cp.async, so that the loads in flight hold
// no registers. It reads back only what it copied itself, and so needs no barrier.
template <class Op, class Config>
__device__ __forceinline__ void async(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 800
  const size_t vectors = whole_vectors<16>(v);
  const unsigned tile = blockDim.x * Config::unroll;
  const auto copy = [](Vector<16>* to, const void* array, size_t i) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)),
                 "l"(static_cast<const Vector<16>*>(array) + i)
                 : "memory");
  };
  await_producer<Config::dependent>();

#pragma unroll 1
  for (size_t start = size_t{blockIdx.x} * tile; start < vectors;
       start += size_t{gridDim.x} * tile) {
    const unsigned count = vectors - start < tile ? static_cast<unsigned>(vectors - start) : tile;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) {
      if (const unsigned i = place_in_tile<Config::unroll>() + 32 * k; i < count) {
        copy(staging_area() + i, v.a, start + i);
        copy(staging_area() + tile + i, v.b, start + i);
      }
    }
    prefetch_ahead<Config::prefetch_kib, 16>(v, start, tile);
    asm volatile("cp.async.wait_all;" ::: "memory");
    drain_staging<Op, Config>(v, start, count);
  }
  do_elements(v, vectors * (16 / sizeof(*v.c)), v.n);
#else
  plain<Op, Config>(v);
#endif
}
