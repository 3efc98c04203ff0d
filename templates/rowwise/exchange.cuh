#pragma once

#include "cluster.cuh"
#include "reductions.cuh"

// How the threads of a row, in up to a cluster of blocks, share their parts of a reduction.
template <class Config, class Real>
struct Exchange {
  static constexpr int warps = Config::threads / 32 * Config::cluster;
  // It has two sides, since a warp may be a reduction ahead of another. In a cluster each has a
  // mailbox, and those come first.
  static constexpr int mailbox_bytes = Config::cluster > 1 ? 16 : 0;
  static constexpr int bytes = warps > 1 ? mailbox_bytes + (2 * warps * sizeof(Real) + 15) / 16 * 16
                                         : 0;

  char* memory;
  int turns = 0;

  // A block's shared memory may be written only once the block has started.
  __device__ __forceinline__ void announce() const {
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x < 2) reinterpret_cast<Mailbox*>(memory)[threadIdx.x].open();
    __cluster_barrier_arrive_relaxed();
#endif
  }

  // And only until it ends.
  __device__ __forceinline__ void leave() const {
#if __CUDA_ARCH__ >= 900
    __cluster_barrier_wait();
#endif
  }

  // Gives each warp's result to all blocks.
  __device__ __forceinline__ void publish(Real* parts, Real x) const {
    const unsigned lane = threadIdx.x % 32;
    Real* const own =
        parts + blockIdx.x % Config::cluster * (Config::threads / 32) + threadIdx.x / 32;
    if constexpr (Config::cluster > 1) {
#if __CUDA_ARCH__ >= 900
      Mailbox& mailbox = reinterpret_cast<Mailbox*>(memory)[turns % 2];
      __cluster_barrier_wait();
      if (lane < Config::cluster) mailbox.send(lane, own, x);
      mailbox.receive(warps * sizeof(Real), turns / 2);
      __cluster_barrier_arrive_relaxed();
#else
      __trap();
#endif
    } else {
      if (lane == 0) *own = x;
      __syncthreads();
    }
  }

  template <class How>
  __device__ __forceinline__ Real all_reduce(Real x) {
    x = fold_lanes<How, (Config::threads < 32 ? Config::threads : 32)>(x);
    if constexpr (warps > 1) {
      Real* const parts = reinterpret_cast<Real*>(memory + mailbox_bytes) + turns % 2 * warps;
      publish(parts, x);
      ++turns;
      if constexpr (warps <= 8) {
        x = fold<How, warps>(parts);
      } else {
        constexpr int count = (warps + 31) / 32;
        Real own[count];
#pragma unroll
        for (int k = 0; k < count; ++k) {
          const int place = 32 * k + threadIdx.x % 32;
          own[k] = place < warps ? parts[place] : How::none();
        }
        x = fold_lanes<How, 32>(fold<How, count>(own));
      }
    }
    return x;
  }
};
