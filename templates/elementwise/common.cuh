#pragma once

#include "evaluate.cuh"

// A thread's vectors lie a warp apart, from this place in its block's tile. So each access of a
// warp is contiguous, and so are all of them together.
template <int Unroll>
__device__ __forceinline__ unsigned place_in_tile() {
  return threadIdx.x / 32 * (32 * Unroll) + threadIdx.x % 32;
}

// Indices have 64 bits: with 32 the compiler fetches the pointers after the bounds check, and a
// small launch takes longer.
template <int Bytes, class Op>
__device__ __forceinline__ size_t whole_vectors(const Arrays<Op>& v) {
  return v.n / (Bytes / sizeof(*v.out[0]));
}

// Asks L2 for `bytes` from about `from`, without waiting for them.
__device__ __forceinline__ void prefetch([[maybe_unused]] const void* from,
                                         [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  const size_t aligned = reinterpret_cast<size_t>(from) & ~size_t{15};
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(aligned), "r"(bytes));
#endif
}

// Prefetches the inputs of the tile that lies `prefetch_kib` past the one at `start`, so that the
// block which gets that tile does not wait for DRAM.
template <class Config, class Op>
__device__ __forceinline__ void prefetch_ahead(const Arrays<Op>& v, size_t start, size_t count) {
  constexpr int bytes = Config::vec_bytes;
  constexpr unsigned tile = Config::block * Config::unroll;
  // The tiles of interleaved rows are one stretch of memory.
  constexpr int joined = Op::layout == Layout::interleaved ? Op::inputs : 1;
  const size_t ahead = start + Config::prefetch_kib * 1024 / bytes;
  if (Config::prefetch_kib > 0 && threadIdx.x == 0 && ahead + tile <= count) {
#pragma unroll
    for (int k = 0; k < Op::inputs; k += joined) {
      prefetch(input<Vector<bytes>>(v, k, ahead), joined * tile * bytes);
    }
  }
}

// With programmatic dependent launch, a kernel starts while the one before it still runs.
enum class Dependent {
  off,
  wait,   // Starts early itself.
  early,  // Also lets the next kernel start as soon as all of its own blocks have.
};

// Lets the next kernel start, if it is a dependent one, once every block has come here.
__device__ __forceinline__ void release_dependents() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Returns when the previous kernel has finished and its writes are visible. No access to the arrays
// may come before this.
template <Dependent Mode>
__device__ __forceinline__ void await_producer() {
  if constexpr (Mode == Dependent::early) release_dependents();
#if __CUDA_ARCH__ >= 900
  if constexpr (Mode != Dependent::off) asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Calls `work(start, count)` for each of this block's tiles, where `count` is the vectors in an
// array, then does the elements that are in no vector. A tile may reach past the last vector, or
// even begin there. The arrays must be aligned for the vectors.
//
// The block size is a constant, since waiting for `blockDim` costs a small launch up to 1%.
template <class Config, class Op, class Work>
__device__ __forceinline__ void for_each_tile(const Arrays<Op>& v, Work work) {
  const size_t count = whole_vectors<Config::vec_bytes>(v);
  constexpr unsigned tile = Config::block * Config::unroll;
  size_t start = size_t{blockIdx.x} * tile;
  await_producer<Config::dependent>();

#pragma unroll 1
  do {
    work(start, count);
    start += size_t{gridDim.x} * tile;
  } while (Config::strides && start < count);

  if (blockIdx.x != 0) return;
  const size_t ragged = count * (Config::vec_bytes / sizeof(*v.out[0])) + threadIdx.x;
  if (ragged < v.n) do_element(v, ragged);
}
