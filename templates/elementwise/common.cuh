#pragma once

#include "access.cuh"

// The vectors that a block takes from each array at a time.
template <class Config>
constexpr unsigned tile = unsigned{Config::block * Config::unroll};

// A thread's vectors lie a warp apart, so that each access of a warp is contiguous.
template <class Config>
__device__ __forceinline__ unsigned place_in_tile() {
  return threadIdx.x / 32 * (32 * Config::unroll) + threadIdx.x % 32;
}

template <class Op>
__device__ __forceinline__ void do_element(const Arrays<Op>& v, size_t i) {
  Vector<sizeof(typename Op::Pack)> x[Op::slots], y[Op::outputs];
  if constexpr (sizeof(typename Op::Pack) == 8) {
    for (int k = 0; k < Op::inputs; ++k) x[k].set(0, *input<typename Op::Element>(v, k, i));
    Op::combine(v, x, y);
    for (int k = 0; k < Op::outputs; ++k) v.out[k][i] = y[k].template get<typename Op::Pack>(0);
  } else {
    for (int k = 0; k < Op::inputs; ++k) x[k].word[0] = *input<typename Op::Element>(v, k, i);
    Op::combine(v, x, y);
    for (int k = 0; k < Op::outputs; ++k) v.out[k][i] = y[k].word[0];
  }
}

template <class Config, class Op>
__device__ __forceinline__ void store_outputs(const Arrays<Op>& v, size_t at,
                                              const Vector<Config::vec_bytes>* y) {
  for (int k = 0; k < Op::outputs; ++k) {
    auto* to = output<Vector<Config::vec_bytes>>(v, k, at);
    const unsigned* w = y[k].word;
    store_vector<Config::store>(to, w);
  }
}

// Asks L2 for a later tile, so that the block which gets it does not wait for DRAM.
template <class Config, class Op>
__device__ __forceinline__ void prefetch_ahead(const Arrays<Op>& v, size_t start, size_t count) {
  constexpr unsigned width = Config::vec_bytes, span = tile<Config> * width;
  constexpr unsigned lead = Config::prefetch_kib * 1024 / width;
  const size_t ahead = Config::backward ? (start < lead ? count : start - lead) : start + lead;
#if __CUDA_ARCH__ >= 900
  if constexpr (Op::layout == Layout::interleaved) {
    if (threadIdx.x == 0 && ahead + tile<Config> <= count) {  // One stretch holds all rows' tiles.
      const size_t from = size_t(input<Vector<width>>(v, 0, ahead)) & ~15;
      constexpr unsigned bytes = Op::inputs * span;
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "n"(bytes));
    }
  } else {
    if (threadIdx.x == 0 && ahead + tile<Config> <= count) {
      for (int k = 0; k < Op::inputs; ++k) {
        const size_t from = size_t(input<Vector<width>>(v, k, ahead)) & ~15;
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "n"(span));
      }
    }
  }
#else  // With no copy engine, each thread asks for 64 bytes.
  for (unsigned i = 64 / width * threadIdx.x; i < span / width; i += 64 / width * Config::block) {
    for (int k = 0; k < Op::inputs && ahead + tile<Config> <= count; ++k) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(input<Vector<width>>(v, k, ahead + i)));
    }
  }
#endif
}

// Lets the next kernel start, if it is a dependent launch, once every block has come here.
__device__ __forceinline__ void release_dependents() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A dependent launch starts early, and may touch no array until the kernel before it has ended.
template <class Config>
__device__ __forceinline__ void await_producer() {
#if __CUDA_ARCH__ >= 900
  if constexpr (Config::releases) asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <class Config>
__device__ __forceinline__ size_t first_tile([[maybe_unused]] size_t count) {
  if constexpr (!Config::backward) {
    return size_t{blockIdx.x} * tile<Config>;
  } else if constexpr (Config::waves > 0) {
    return ((count + tile<Config> - 1) / tile<Config> - 1 - blockIdx.x) * tile<Config>;
  } else {
    return size_t{gridDim.x - 1 - blockIdx.x} * tile<Config>;
  }
}

template <class Config>
__device__ __forceinline__ size_t stride() {
  if constexpr (Config::backward) {
    return (0 - size_t{gridDim.x}) * tile<Config>;  // The last step wraps around, past any count.
  } else {
    return size_t{gridDim.x} * tile<Config>;
  }
}

// Calls `work` for each of this block's tiles, which may reach past the last vector or even begin
// there, then does the elements that are in no vector. Indices have 64 bits: with 32 the compiler
// fetches the pointers after the bounds check, and a small launch takes longer.
template <class Config, class Op, class Work>
__device__ __forceinline__ void for_each_tile(const Arrays<Op>& v, Work work) {
  constexpr unsigned per_vector = Config::vec_bytes / sizeof(*v.out[0]);
  size_t count = v.n / per_vector, start = first_tile<Config>(count);
  if constexpr (Config::dependent) await_producer<Config>();
  if constexpr (Config::waves > 0) {
#pragma unroll 1
    do {
      work(start, count);
      start += stride<Config>();
    } while (start < count);
  } else {
    work(start, count);
  }
  if (blockIdx.x != 0) return;
  if (const size_t ragged = count * per_vector + threadIdx.x; ragged < v.n) do_element(v, ragged);
}
