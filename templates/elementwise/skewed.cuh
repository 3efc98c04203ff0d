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

// For views that start anywhere. The vectors begin at a cache line of `c`, and stay 16 bytes from
// both ends so that no load leaves an array.
template <class Op>
__device__ __forceinline__ void skewed(const Arrays<Op>& v) {
  constexpr size_t per_vector = 16 / sizeof(*v.c);
  const size_t lead = (16 + (0 - reinterpret_cast<size_t>(v.c) - 16) % 128) / sizeof(*v.c);
  const size_t head = lead < v.n ? lead : v.n;
  const size_t room = (v.n - head) / per_vector;
  const size_t vectors = room > 0 ? room - 1 : 0;
  const Arrays<Op> body{v.a + head, v.b + head, v.c + head, vectors * per_vector};

#pragma unroll 1
  for (size_t start = size_t{blockIdx.x} * blockDim.x; start + threadIdx.x < vectors;
       start += size_t{gridDim.x} * blockDim.x) {
    const size_t i = start + threadIdx.x;
    const SkewedVector a(body.a, i), b(body.b, i);
    prefetch_ahead<1024, 16>(body, start, blockDim.x);
    store<Store::normal>(body.c, i, combine<Op>(a.shifted(), b.shifted()));
  }
  do_elements(v, 0, head);
  do_elements(v, head + body.n, v.n);
}
