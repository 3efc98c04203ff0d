#pragma once

#include "plain.cuh"
#include "staging.cuh"

// clang-format off
// The results take the place of the staged inputs, and the copy engine writes them.
template <class Config, class Op>
__device__ __forceinline__ void copy_out(const Arrays<Op>& v, size_t start, unsigned bytes) {
#pragma unroll
  for (unsigned i = 0; i < Config::unroll; ++i) {
    const unsigned place = 32 * i + place_in_tile<Config>();
    Vector<16> x[Op::inputs], y[Op::outputs];
    for (int k = 0; k < Op::inputs; ++k) x[k] = staging[k * tile<Config> + place];
    Op::combine(v, x, y);
    for (int k = 0; k < Op::outputs; ++k) staging[k * tile<Config> + place] = y[k];
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  for (int k = 0; k < Op::outputs && threadIdx.x == 0; ++k) {
    const unsigned from = __cvta_generic_to_shared(staging + k * tile<Config>);
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 :: "l"(output<Vector<16>>(v, k, start)), "r"(from), "r"(bytes) : "memory");
    if constexpr (Op::outputs > 1) {
      if (k + 1 < Op::outputs) continue;
    }
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}

// One thread has the copy engine (TMA) fetch the tiles. A barrier behind them counts the bytes.
template <class Op, class Config>
__device__ __forceinline__ void bulk(const Arrays<Op>& v) {
#if __CUDA_ARCH__ >= 900
  const unsigned barrier = __cvta_generic_to_shared(staging + Op::inputs * tile<Config>);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(barrier) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  unsigned phase = 0;
  for_each_tile<Config>(v, [&](size_t start, size_t count) {
    if (start >= count) return;
    const unsigned bytes = 16 * (start + tile<Config> < count ? tile<Config> : count - start);
    __syncthreads();  // The barrier is set up, and the last tile has been read.
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                   :: "r"(barrier), "r"(Op::inputs * bytes) : "memory");
      for (int k = 0; k < Op::inputs; ++k) {
        const unsigned to = __cvta_generic_to_shared(staging + k * tile<Config>);
        const void* from = input<Vector<16>>(v, k, start);
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
        asm volatile("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
#else  // On sm_120 this form is a slow call.
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
#endif
          " [%0], [%1], %2, [%3];" :: "r"(to), "l"(from), "r"(bytes), "r"(barrier) : "memory");
      }
    }
    if constexpr (Config::prefetch_kib > 0) prefetch_ahead<Config>(v, start, count);
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
                 " @!p bra again; }" :: "r"(barrier), "r"(phase++ % 2) : "memory");
    if constexpr (Config::bulk_store) {
      copy_out<Config>(v, start, bytes);
    } else {
      drain_staging<Config>(v, start, count);
    }
  });
#else
  plain<Op, Config>(v);
#endif
}
// clang-format on
