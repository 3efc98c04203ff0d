#pragma once

#include "common.cuh"

// Sixteen bytes from any address, cut from the two aligned vectors that hold them. A neighbouring
// thread loads the same vectors, so L1 serves the second read.
class SkewedVector {
 public:
  __device__ __forceinline__ SkewedVector(const void* array, size_t i)
      : skew_(static_cast<unsigned>(reinterpret_cast<size_t>(array) % 16)) {
    const char* aligned = static_cast<const char*>(array) - skew_ + i * 16;
    load_words<Load::normal, 16>(word_, aligned);
    if (skew_ != 0) load_words<Load::normal, 16>(word_ + 4, aligned + 16);
  }

  // Shifts by 8, 4 and 2 bytes in turn. A run-time index would move the words to local memory.
  __device__ __forceinline__ Vector<16> shifted() const {
    unsigned w[6];
#pragma unroll
    for (int k = 0; k < 6; ++k) w[k] = skew_ & 8 ? word_[k + 2] : word_[k];
#pragma unroll
    for (int k = 0; k < 5; ++k) w[k] = skew_ & 4 ? w[k + 1] : w[k];
    Vector<16> value;
#pragma unroll
    for (int k = 0; k < 4; ++k) value.word[k] = __funnelshift_r(w[k], w[k + 1], skew_ % 4 * 8);
    return value;
  }

 private:
  unsigned skew_;
  unsigned word_[8] = {};
};

// For views that start anywhere, at a vector a thread. The vectors begin at a cache line of `c`,
// and stay 16 bytes from both ends so that no load leaves an array.
template <class Op, class Config>
__device__ __forceinline__ void skewed(const Arrays<Op>& v) {
  constexpr unsigned per_vector = 16 / sizeof(*v.c);
  const unsigned head =
      (16 + static_cast<unsigned>((0 - reinterpret_cast<size_t>(v.c) - 16) % 128)) / sizeof(*v.c);
  const size_t count = v.n > head + per_vector ? (v.n - head) / per_vector - 1 : 0;
  const size_t start = size_t{blockIdx.x} * Config::block;

  if (const size_t i = start + threadIdx.x; i < count) {
    const SkewedVector a(v.a + head, i), b(v.b + head, i);
    const size_t ahead = start + Config::prefetch_kib * 1024 / 16;
    if (threadIdx.x == 0 && ahead + Config::block <= count) {
      prefetch(v.a + head + ahead * per_vector, Config::block * 16);
      prefetch(v.b + head + ahead * per_vector, Config::block * 16);
    }
    store<Store::normal>(reinterpret_cast<Vector<16>*>(v.c + head) + i,
                         combine<Op>(a.shifted(), b.shifted()));
  }

  // The elements before and after the vectors are fewer than a block's threads.
  const size_t edge = threadIdx.x + (threadIdx.x < head ? 0 : count * per_vector);
  if (blockIdx.x == 0 && edge < v.n) do_element(v, edge);
}
