#pragma once

#include "access.cuh"

template <class Op>
struct Arrays {
  const typename Op::Element* a;
  const typename Op::Element* b;
  typename Op::Element* c;
  size_t n;
};

template <class Op, int Bytes>
__device__ __forceinline__ Vector<Bytes> combine(const Vector<Bytes>& a, const Vector<Bytes>& b) {
  using Pack = typename Op::Pack;
  Vector<Bytes> c;
#pragma unroll
  for (int i = 0; i < Bytes / 4; i += sizeof(Pack) / 4) {
    if constexpr (sizeof(Pack) == 4) {
      c.word[i] = Op::apply(a.word[i], b.word[i]);
    } else {
      const Pack sum = Op::apply(Pack{a.word[i + 1]} << 32 | a.word[i],  //
                                 Pack{b.word[i + 1]} << 32 | b.word[i]);
      c.word[i] = static_cast<unsigned>(sum);
      c.word[i + 1] = static_cast<unsigned>(sum >> 32);
    }
  }
  return c;
}

// How many whole vectors the arrays hold. None if an array is not aligned for them.
template <int Bytes, class Op>
__device__ __forceinline__ size_t whole_vectors(const Arrays<Op>& v) {
  const size_t addresses =
      reinterpret_cast<size_t>(v.a) | reinterpret_cast<size_t>(v.b) | reinterpret_cast<size_t>(v.c);
  return addresses % Bytes == 0 ? v.n / (Bytes / sizeof(*v.c)) : 0;
}

// Does the elements from `first` up to `last` one at a time, shared out over the grid.
template <class Op>
__device__ __forceinline__ void do_elements(const Arrays<Op>& v, size_t first, size_t last) {
  const size_t thread = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (size_t i = first + thread; i < last; i += size_t{gridDim.x} * blockDim.x) {
    v.c[i] = static_cast<typename Op::Element>(Op::apply(v.a[i], v.b[i]));
  }
}

// A thread's vectors lie a warp apart, from this place in its block's tile. So each access of a
// warp is contiguous, and the machine code is the same for every block size.
template <int Unroll>
__device__ __forceinline__ unsigned place_in_tile() {
  return threadIdx.x / 32 * (32 * Unroll) + threadIdx.x % 32;
}

// Asks L2 for the inputs of the tile that lies `DistanceKib` ahead, so that the block which gets
// that tile does not wait for DRAM.
template <int DistanceKib, int Bytes, class Op>
__device__ __forceinline__ void prefetch_ahead([[maybe_unused]] const Arrays<Op>& v,
                                               [[maybe_unused]] size_t start,
                                               [[maybe_unused]] unsigned tile) {
#if __CUDA_ARCH__ >= 900
  if constexpr (DistanceKib > 0) {
    const size_t offset = start * Bytes + DistanceKib * size_t{1024};
    const unsigned bytes = tile * Bytes;
    if (threadIdx.x == 0 && offset + bytes <= v.n * sizeof(*v.c)) {
      const size_t a = (reinterpret_cast<size_t>(v.a) + offset) & ~size_t{15};
      const size_t b = (reinterpret_cast<size_t>(v.b) + offset) & ~size_t{15};
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(a), "r"(bytes));
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(b), "r"(bytes));
    }
  }
#endif
}

// With programmatic dependent launch, a kernel starts while the one before it still runs.
enum class Dependent {
  off,
  wait,   // Starts early itself.
  early,  // Also lets the next kernel start as soon as all of its own blocks have.
};

// Returns when the previous kernel has finished and its writes are visible. No access to the arrays
// may come before this.
template <Dependent Mode>
__device__ __forceinline__ void await_producer() {
#if __CUDA_ARCH__ >= 900
  if constexpr (Mode == Dependent::early) asm volatile("griddepcontrol.launch_dependents;");
  if constexpr (Mode != Dependent::off) asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
