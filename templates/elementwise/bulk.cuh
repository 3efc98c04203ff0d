#pragma once

#include "plain.cuh"
#include "staging.cuh"

#if __CUDA_ARCH__ >= 900
// Combines the staged tiles where they lie, and has the copy engine write the first `bytes` of each
// result. There may be no more outputs than inputs.
template <class Config, class Op>
__device__ __forceinline__ void copy_out(const Arrays<Op>& v, size_t start, unsigned bytes) {
  const unsigned place = place_in_tile<Config::unroll>();
#pragma unroll
  for (unsigned i = 0; i < 32 * Config::unroll; i += 32) {
    Vector<16> x[Op::inputs], y[Op::outputs];
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) x[k] = staged<Config>(k)[place + i];
    combine(v, x, y);
#pragma unroll
    for (int k = 0; k < Op::outputs; ++k) staged<Config>(k)[place + i] = y[k];
  }

  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
#pragma unroll
    for (int k = 0; k < Op::outputs; ++k) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                   :
                   : "l"(output<Vector<16>>(v, k, start)), "r"(shared_address(staged<Config>(k))),
                     "r"(bytes)
                   : "memory");
    }
    asm volatile("cp.async.bulk.commit_group;");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}
#endif

// One thread has the copy engine (TMA) fetch the block's tiles into shared memory. A barrier
// behind the tiles counts the bytes as they arrive.
template <class Op, class Config>
__device__ __forceinline__ void bulk(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 900
  constexpr unsigned tile = Config::block * Config::unroll;
  const unsigned barrier = shared_address(staged<Config>(Op::inputs));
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
  for_each_tile<Config>(v, [&](size_t start, size_t count) {
    if (start >= count) return;
    const unsigned bytes =
        16 * (start + tile < count ? tile : static_cast<unsigned>(count - start));
    __syncthreads();  // The barrier is set up, and the last tile has been read.
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                   "r"(Op::inputs * bytes)
                   : "memory");
#pragma unroll
      for (int k = 0; k < Op::inputs; ++k) {
        copy(staged<Config>(k), input<Vector<16>>(v, k, start), bytes);
      }
    }
    prefetch_ahead<Config>(v, start, count);
    while (!has_arrived(phase)) {
    }
    phase ^= 1;
    if constexpr (Config::store == Store::bulk) {
      copy_out<Config>(v, start, bytes);
    } else {
      drain_staging<Config>(v, start, count);
    }
  });
#else
  plain<Op, Config>(v);
#endif
}
