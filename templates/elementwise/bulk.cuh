#pragma once

#include "plain.cuh"
#include "staging.cuh"

#if __CUDA_ARCH__ >= 900
// Adds the staged tiles where they lie, and has the copy engine write the first `bytes` of the sum.
template <class Op, class Config>
__device__ __forceinline__ void copy_out(Vector<16>* to, unsigned bytes) {
  Vector<16>* a = staging_area() + place_in_tile<Config::unroll>();
  const Vector<16>* b = a + Config::block * Config::unroll;
#pragma unroll
  for (unsigned k = 0; k < 32 * Config::unroll; k += 32) a[k] = combine<Op>(a[k], b[k]);

  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to),
                 "r"(shared_address(staging_area())), "r"(bytes)
                 : "memory");
    asm volatile("cp.async.bulk.commit_group;");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}
#endif

// One thread has the copy engine (TMA) fetch the block's two tiles into shared memory. A barrier
// behind the tiles counts the bytes as they arrive.
template <class Op, class Config>
__device__ __forceinline__ void bulk(const Arrays<Op>& arrays) {
#if __CUDA_ARCH__ >= 900
  constexpr unsigned tile = Config::block * Config::unroll;
  const unsigned barrier = shared_address(staging_area() + 2 * tile);
  const auto copy = [&](Vector<16>* to, const Vector<16>* from, unsigned bytes) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(barrier)
        : "memory");
  };
  const auto has_arrived = [&](unsigned phase) {
    unsigned arrived;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
        : "=r"(arrived)
        : "r"(barrier), "r"(phase)
        : "memory");
    return arrived != 0;
  };
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  unsigned phase = 0;
  for_each_tile<Config>(arrays, [&](const Vectors<16>& v, size_t start) {
    if (start >= v.count) return;
    const unsigned bytes =
        16 * (start + tile < v.count ? tile : static_cast<unsigned>(v.count - start));
    __syncthreads();  // The barrier is set up, and the last tile has been read.
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                   "r"(2 * bytes)
                   : "memory");
      copy(staging_area(), v.a + start, bytes);
      copy(staging_area() + tile, v.b + start, bytes);
    }
    prefetch_ahead<Config>(v, start);
    while (!has_arrived(phase)) {
    }
    phase ^= 1;
    if constexpr (Config::store == Store::bulk) {
      copy_out<Op, Config>(v.c + start, bytes);
    } else {
      drain_staging<Op, Config>(v, start);
    }
  });
#else
  plain<Op, Config>(arrays);
#endif
}
