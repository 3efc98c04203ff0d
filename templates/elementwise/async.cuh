#pragma once

#include "plain.cuh"
#include "staging.cuh"

// Each thread copies its vectors to shared memory with cp.async, so that the loads in flight hold
// no registers. It reads back only what it copied itself, and so needs no barrier.
template <class Op, class Config>
__device__ __forceinline__ void async(const Arrays<Op>& arrays) {
#if __CUDA_ARCH__ >= 800
  const auto copy = [](Vector<16>* to, const Vector<16>* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
  };

  for_each_tile<Config>(arrays, [&](const Vectors<16>& v, size_t start) {
    const unsigned place = place_in_tile<Config::unroll>();
    const size_t first = start + place;
    Vector<16>* staged_a = staging_area() + place;
    Vector<16>* staged_b = staged_a + Config::block * Config::unroll;
#pragma unroll
    for (unsigned k = 0; k < 32 * Config::unroll; k += 32) {
      if (first + k < v.count) {
        copy(staged_a + k, v.a + first + k);
        copy(staged_b + k, v.b + first + k);
      }
    }
    prefetch_ahead<Config>(v, start);
    asm volatile("cp.async.wait_all;" ::: "memory");
    drain_staging<Op, Config>(v, start);
  });
#else
  plain<Op, Config>(arrays);
#endif
}
