#pragma once

#include "common.cuh"

// For arrays that start anywhere, at a vector a thread. The vectors begin at a cache line of the
// output, and stay 16 bytes from both ends so that no load leaves an array.
template <class Op, class Config>
__device__ __forceinline__ void skewed(const Arrays<Op>& v) {
  constexpr unsigned per_vector = 16 / sizeof(*v.out[0]);
  const unsigned to_line = (0 - reinterpret_cast<size_t>(v.out[0]) - 16) % 128;
  const unsigned head = (16 + to_line) / sizeof(*v.out[0]);
  const size_t count = v.n > head + per_vector ? (v.n - head) / per_vector - 1 : 0;
  const size_t start = size_t{blockIdx.x} * Config::block;
  if (const size_t i = start + threadIdx.x; i < count) {
    // An input's 16 bytes are cut from the two aligned vectors that hold them. A neighbouring
    // thread loads the same vectors, so L1 serves the second read.
    Arrays<Op> from_head = v;
    Vector<16> pair[Op::inputs][2] = {}, x[Op::inputs], y[1];
    unsigned skew[Op::inputs] = {}, w[6];
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) {
      from_head.in[k] += head;
      skew[k] = unsigned(size_t(from_head.in[k]) % 16);
      const auto* aligned = (const Vector<16>*)(size_t(from_head.in[k]) - skew[k]) + i;
      load_vector<normal>(pair[k][0], aligned);
      if (skew[k] != 0) load_vector<normal>(pair[k][1], aligned + 1);
    }
    prefetch_ahead<Config>(from_head, start, count);
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) {
      // Shifts by 8, 4 and 2 bytes in turn. A run-time index would move the words to local memory.
      const auto word = [&](int j) { return pair[k][j / 4].word[j % 4]; };
      for (int j = 0; j < 6; ++j) w[j] = skew[k] & 8 ? word(j + 2) : word(j);
      for (int j = 0; j < 5; ++j) w[j] = skew[k] & 4 ? w[j + 1] : w[j];
      for (int j = 0; j < 4; ++j) x[k].word[j] = __funnelshift_r(w[j], w[j + 1], skew[k] % 4 * 8);
    }
    Op::combine(v, x, y);
    store_vector<Config::store>((Vector<16>*)(v.out[0] + head) + i, y[0].word);
  }
  const size_t in_vectors = count * per_vector, threads = size_t{gridDim.x} * Config::block;
#pragma unroll 1
  for (size_t i = start + threadIdx.x; i < v.n - in_vectors; i += threads)
    do_element(v, i < head ? i : i + in_vectors);
}
