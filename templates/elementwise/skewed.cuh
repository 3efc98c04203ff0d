#pragma once

#include "common.cuh"

// Sixteen bytes from any address, cut from the two aligned vectors that hold them. A neighbouring
// thread loads the same vectors, so L1 serves the second read.
class SkewedVector {
 public:
  __device__ __forceinline__ void load(const void* array, size_t i) {
    skew_ = static_cast<unsigned>(reinterpret_cast<size_t>(array) % 16);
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
  unsigned skew_ = 0;
  unsigned word_[8] = {};
};

template <Store Hint, class Element>
__device__ __forceinline__ void store_anywhere(Element* to, const Vector<16>& value) {
  if (reinterpret_cast<size_t>(to) % 16 == 0) {
    return store<Hint>(reinterpret_cast<Vector<16>*>(to), value);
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
  using Element = typename Op::Type::Element;
  constexpr unsigned per_vector = 16 / sizeof(Element);
  const size_t start = size_t{blockIdx.x} * Config::block;
  const size_t i = start + threadIdx.x;
  if (i >= count) return;

  List<SkewedVector, Op::inputs> loaded;
#pragma unroll
  for (int k = 0; k < Op::inputs; ++k) loaded[k].load(input<Element>(v, k, head), i);
  const size_t ahead = start + Config::prefetch_kib * 1024 / 16;
  if (Config::prefetch_kib > 0 && threadIdx.x == 0 && ahead + Config::block <= count) {
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) {
      prefetch(input<Element>(v, k, head + ahead * per_vector), Config::block * 16);
    }
  }
  List<Vector<16>, Op::inputs> x = {};
  Vector<16> y[Op::outputs];
#pragma unroll
  for (int k = 0; k < Op::inputs; ++k) x[k] = loaded[k].shifted();
  combine(v, x, y);
  store<Config::store>(reinterpret_cast<Vector<16>*>(v.out[0] + head) + i, y[0]);
#pragma unroll
  for (int k = 1; k < Op::outputs; ++k) {
    store_anywhere<Config::store>(v.out[k] + head + i * per_vector, y[k]);
  }
}

// For arrays that start anywhere, at a vector a thread. The vectors begin at a cache line of the
// first output, and stay 16 bytes from both ends so that no load leaves an array. Interleaved rows
// get no vectors, which would straddle their pieces.
template <class Op, class Config>
__device__ __forceinline__ void skewed(const Arrays<Op>& v) {
  constexpr unsigned per_vector = 16 / sizeof(*v.out[0]);
  const unsigned to_line = (0 - reinterpret_cast<size_t>(v.out[0]) - 16) % 128;
  const unsigned head = (16 + to_line) / sizeof(*v.out[0]);
  const bool has_vectors = Op::layout != Layout::interleaved && v.n > head + per_vector;
  const size_t count = has_vectors ? (v.n - head) / per_vector - 1 : 0;
  await_producer<Config::dependent>();
  do_skewed_vector<Config>(v, head, count);

  const size_t in_vectors = count * per_vector;
  const size_t threads = size_t{gridDim.x} * Config::block;
#pragma unroll 1
  for (size_t i = size_t{blockIdx.x} * Config::block + threadIdx.x; i < v.n - in_vectors;
       i += threads) {
    do_element(v, i < head ? i : i + in_vectors);
  }
}
