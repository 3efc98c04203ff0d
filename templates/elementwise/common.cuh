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

template <class Op>
__device__ __forceinline__ void do_element(const Arrays<Op>& v, size_t i) {
  v.c[i] = static_cast<typename Op::Element>(Op::apply(v.a[i], v.b[i]));
}

// A thread's vectors lie a warp apart, from this place in its block's tile. So each access of a
// warp is contiguous, and so are all of them together.
template <int Unroll>
__device__ __forceinline__ unsigned place_in_tile() {
  return threadIdx.x / 32 * (32 * Unroll) + threadIdx.x % 32;
}

// The arrays as whole vectors, for which they must be aligned. Indices have 64 bits: with 32 the
// compiler fetches the pointers after the bounds check, and a small launch takes longer.
template <int Bytes>
struct Vectors {
  const Vector<Bytes>* a;
  const Vector<Bytes>* b;
  Vector<Bytes>* c;
  size_t count;

  template <class Op>
  __device__ __forceinline__ explicit Vectors(const Arrays<Op>& v)
      : a(reinterpret_cast<const Vector<Bytes>*>(v.a)),
        b(reinterpret_cast<const Vector<Bytes>*>(v.b)),
        c(reinterpret_cast<Vector<Bytes>*>(v.c)),
        count(v.n / (Bytes / sizeof(*v.c))) {}
};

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
template <class Config, int Bytes>
__device__ __forceinline__ void prefetch_ahead(const Vectors<Bytes>& v, size_t start) {
  constexpr unsigned tile = Config::block * Config::unroll;
  const size_t ahead = start + Config::prefetch_kib * 1024 / Bytes;
  if (Config::prefetch_kib > 0 && threadIdx.x == 0 && ahead + tile <= v.count) {
    prefetch(v.a + ahead, tile * Bytes);
    prefetch(v.b + ahead, tile * Bytes);
  }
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

// Calls `work(vectors, start)` for each of this block's tiles, then does the elements that are in
// no vector. A tile may reach past the last vector, or even begin there.
//
// The block size is a constant, since waiting for `blockDim` costs a small launch up to 1%.
template <class Config, class Op, class Work>
__device__ __forceinline__ void for_each_tile(const Arrays<Op>& v, Work work) {
  const Vectors<Config::vec_bytes> vectors(v);
  constexpr unsigned tile = Config::block * Config::unroll;
  size_t start = size_t{blockIdx.x} * tile;
  await_producer<Config::dependent>();

#pragma unroll 1
  do {
    work(vectors, start);
    start += size_t{gridDim.x} * tile;
  } while (Config::strides && start < vectors.count);

  if (blockIdx.x != 0) return;
  const size_t ragged = vectors.count * (Config::vec_bytes / sizeof(*v.c)) + threadIdx.x;
  if (ragged < v.n) do_element(v, ragged);
}
