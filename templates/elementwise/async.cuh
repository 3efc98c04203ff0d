#pragma once

#include "plain.cuh"
#include "staging.cuh"

// Each thread copies its vectors to shared memory with cp.async, so that the loads in flight hold
// no registers. It reads back only what it copied itself, and so needs no barrier.
template <class Op, class Config>
__device__ __forceinline__ void async(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 800
  const auto copy = [](Vector<16>* to, const Vector<16>* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
  };

  for_each_tile<Config>(v, [&](size_t start, size_t count) {
    const unsigned place = place_in_tile<Config::unroll>();
    const size_t first = start + place;
#pragma unroll
    for (unsigned i = 0; i < 32 * Config::unroll; i += 32) {
      if (first + i >= count) continue;
#pragma unroll
      for (int k = 0; k < Op::inputs; ++k) {
        copy(staged<Config>(k) + place + i, input<Vector<16>>(v, k, first + i));
      }
    }
    prefetch_ahead<Config>(v, start, count);
    asm volatile("cp.async.wait_all;" ::: "memory");
    drain_staging<Config>(v, start, count);
  });
#else
  plain<Op, Config>(v);
#endif
}
