#pragma once

#include "plain.cuh"
#include "staging.cuh"

// Each thread copies its vectors to shared memory with cp.async, so that the loads in flight hold
// no registers. It reads back only what it copied itself, and so needs no barrier.
template <class Op, class Config>
__device__ __forceinline__ void async(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 800
  for_each_tile<Config>(v, [&](size_t start, size_t count) {
#pragma unroll
    for (unsigned i = 0; i < Config::unroll; ++i) {
      const unsigned place = 32 * i + place_in_tile<Config>();
      if (start + place >= count) continue;
      for (int k = 0; k < Op::inputs; ++k) {
        const unsigned to = __cvta_generic_to_shared(staging + k * tile<Config> + place);
        const void* from = input<Vector<16>>(v, k, start + place);
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
      }
    }
    if constexpr (Config::prefetch_kib > 0) prefetch_ahead<Config>(v, start, count);
    asm volatile("cp.async.wait_all;" ::: "memory");
    drain_staging<Config>(v, start, count);
  });
#else
  plain<Op, Config>(v);
#endif
}
