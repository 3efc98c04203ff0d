#pragma once

#include "plain.cuh"
#include "staging.cuh"

// One thread has the copy engine (TMA) fetch the block's two tiles into shared memory. A barrier
// counts the bytes as they arrive.
template <class Op, class Config>
__device__ __forceinline__ void bulk(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 900
  const size_t vectors = whole_vectors<16>(v);
  const unsigned tile = blockDim.x * Config::unroll;
  const unsigned barrier = shared_address(staging_area() + 2 * tile);
  const auto copy = [&](Vector<16>* to, const void* array, size_t start, unsigned count) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(shared_address(to)), "l"(static_cast<const Vector<16>*>(array) + start),
          "r"(count * 16), "r"(barrier)
        : "memory");
  };
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  await_producer<Config::dependent>();

  unsigned phase = 0;
#pragma unroll 1
  for (size_t start = size_t{blockIdx.x} * tile; start < vectors;
       start += size_t{gridDim.x} * tile, phase ^= 1) {
    const unsigned count = vectors - start < tile ? static_cast<unsigned>(vectors - start) : tile;
    __syncthreads();  // The barrier is set up, and the last tile has been read.
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                   "r"(2 * count * 16)
                   : "memory");
      copy(staging_area(), v.a, start, count);
      copy(staging_area() + tile, v.b, start, count);
    }
    prefetch_ahead<Config::prefetch_kib, 16>(v, start, tile);
    for (unsigned arrived = 0; arrived == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(arrived)
          : "r"(barrier), "r"(phase)
          : "memory");
    }
    drain_staging<Op, Config>(v, start, count);
  }
  do_elements(v, vectors * (16 / sizeof(*v.c)), v.n);
#else
  plain<Op, Config>(v);
#endif
}
