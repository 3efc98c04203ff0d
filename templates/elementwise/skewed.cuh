#pragma once

#include "common.cuh"

// Sixteen bytes from any address, cut from the two aligned vectors that hold them. A neighbouring
// thread loads the same vectors, so L1 serves the second read.
class SkewedVector {
 public:
  __device__ __forceinline__ void load(const void* array, size_t i) {
    skew_ = static_cast<unsigned>(reinterpret_cast<size_t>(array) % 16);
    const auto* aligned = reinterpret_cast<const Vector<16>*>(size_t(array) - skew_) + i;
    load_vector<normal>(half_[0], aligned);
    if (skew_ != 0) load_vector<normal>(half_[1], aligned + 1);
  }

  // Shifts by 8, 4 and 2 bytes in turn. A run-time index would move the words to local memory.
  __device__ __forceinline__ Vector<16> shifted() const {
    unsigned w[6];
    for (int k = 0; k < 6; ++k) w[k] = skew_ & 8 ? word(k + 2) : word(k);
    for (int k = 0; k < 5; ++k) w[k] = skew_ & 4 ? w[k + 1] : w[k];
    Vector<16> value;
    for (int k = 0; k < 4; ++k) value.word[k] = __funnelshift_r(w[k], w[k + 1], skew_ % 4 * 8);
    return value;
  }

 private:
  __device__ __forceinline__ unsigned word(int k) const { return half_[k / 4].word[k % 4]; }

  unsigned skew_ = 0;
  Vector<16> half_[2] = {};
};

template <int Store, class Element>
__device__ __forceinline__ void store_anywhere(Element* to, const Vector<16>& value) {
  if (reinterpret_cast<size_t>(to) % 16 == 0) {
    return store_vector<Store>(reinterpret_cast<Vector<16>*>(to), value.word);
  }
#pragma unroll
  for (unsigned i = 0; i < 16 / sizeof(Element); ++i) {
    if constexpr (sizeof(Element) == 2) {
      to[i] = static_cast<Element>(value.word[i / 2] >> i % 2 * 16);
    } else {
      to[i] = value.get<Element>(i);
    }
  }
}

// This thread's vector of the `count` that begin at element `head`.
template <class Config, class Op>
__device__ __forceinline__ void do_skewed_vector(const Arrays<Op>& v, unsigned head, size_t count) {
  using Element = typename Op::Element;
  const size_t start = size_t{blockIdx.x} * Config::block;
  const size_t i = start + threadIdx.x;
  if (i >= count) return;

  SkewedVector loaded[Op::slots];
#pragma unroll
  for (int k = 0; k < Op::inputs; ++k) loaded[k].load(input<Element>(v, k, head), i);
  if constexpr (Config::prefetch_kib > 0) {
    Arrays<Op> from_head = v;
    for (auto& array : from_head.in) array += head;
    prefetch_ahead<Config>(from_head, start, count);
  }
  Vector<16> x[Op::slots] = {}, y[Op::outputs];
#pragma unroll
  for (int k = 0; k < Op::inputs; ++k) x[k] = loaded[k].shifted();
  Op::combine(v, x, y);
  store_vector<Config::store>(reinterpret_cast<Vector<16>*>(v.out[0] + head) + i, y[0].word);
  if constexpr (Op::outputs > 1) {
#pragma unroll
    for (int k = 1; k < Op::outputs; ++k) {
      store_anywhere<Config::store>(v.out[k] + head + i * (16 / sizeof(Element)), y[k]);
    }
  }
}

// For arrays that start anywhere, at a vector a thread. The vectors begin at a cache line of the
// first output, and stay 16 bytes from both ends so that no load leaves an array.
template <class Op, class Config>
__device__ __forceinline__ void skewed(const Arrays<Op>& v) {
  constexpr unsigned per_vector = 16 / sizeof(*v.out[0]);
  const unsigned to_line = (0 - reinterpret_cast<size_t>(v.out[0]) - 16) % 128;
  const unsigned head = (16 + to_line) / sizeof(*v.out[0]);
  size_t count = v.n > head + per_vector ? (v.n - head) / per_vector - 1 : 0;
  if constexpr (Op::layout == Layout::interleaved) count = 0;  // Vectors would straddle pieces.
  if constexpr (Config::dependent) await_producer<Config>();
  do_skewed_vector<Config>(v, head, count);

  const size_t in_vectors = count * per_vector;
  const size_t threads = size_t{gridDim.x} * Config::block;
#pragma unroll 1
  for (size_t i = size_t{blockIdx.x} * Config::block + threadIdx.x; i < v.n - in_vectors;
       i += threads) {
    do_element(v, i < head ? i : i + in_vectors);
  }
}
