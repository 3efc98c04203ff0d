#pragma once

#include "plain.cuh"

// The two ways to collect rows that other threads make: store them and sum them in a second kernel,
// or zero the sum and add to it atomically. For f16, with planar rows a multiple of 32 bytes long.

// A permutation of 0 to count - 1, another for each row. It shuffles within the runs that the
// binary digits of `count` make, where an odd factor is a permutation and needs no division.
__device__ __forceinline__ size_t scattered(size_t piece, size_t count, unsigned row) {
  const size_t run = (size_t{1} << (63 - __clzll(static_cast<long long>(piece ^ count)))) - 1;
  return (piece & ~run) | ((piece + row) * (0x9e3779b1u + 0x2c9277b6u * row) & run);
}

// The K producers run side by side, with a block each for every tile. Each calls
// `deliver(row, i, vector)` for its row's vectors, which it takes in pieces of 128 bytes. The load
// stands in for whatever a real producer computes.
template <class Config, bool Scatter, class Op, class Deliver>
__device__ __forceinline__ void produce(const Arrays<Op>& v, Deliver deliver) {
  using V = Vector<Config::vec_bytes>;
  constexpr unsigned per_piece = 128 / sizeof(V);
  const size_t count = (v.n * sizeof(*v.out[0]) + sizeof(V) - 1) / sizeof(V);
  const size_t pieces = count / per_piece;  // A last, short one keeps its place.
  const unsigned row = blockIdx.x % Op::inputs;
  const size_t first =
      size_t{blockIdx.x / Op::inputs} * (Config::block * Config::unroll) + place_in_tile<Config>();
  size_t at[Config::unroll];
  V value[Config::unroll];
#pragma unroll
  for (unsigned k = 0; k < Config::unroll; ++k) {
    const size_t i = at[k] = first + 32 * k;
    if (Scatter && i / per_piece < pieces) {
      at[k] = scattered(i / per_piece, pieces, row) * per_piece + i % per_piece;
    }
    if (i < count) load_vector<Config::load>(value[k], input<V>(v, row, at[k]));
  }
#pragma unroll
  for (unsigned k = 0; k < Config::unroll; ++k) {
    if (at[k] < count) deliver(row, at[k], value[k]);
  }
}

// The same call, with the rows in the workspace.
template <class Op>
__device__ __forceinline__ Arrays<Op> stored(Arrays<Op> v) {
  v.in[0] = static_cast<const typename Op::Type::Element*>(v.workspace);
  return v;
}

template <class Op, class Config>
__device__ __forceinline__ void store_rows(const Arrays<Op>& v) {
  using V = Vector<Config::vec_bytes>;
  produce<Config, Op::scatters>(v, [&](unsigned row, size_t i, const V& value) {
    store_vector<normal>(const_cast<V*>(input<V>(stored(v), row, i)), value.word);
  });
}

template <class Op, class Config>
__device__ __forceinline__ void sum_stored_rows(const Arrays<Op>& v) {
  plain<Op, Config>(stored(v));
}

template <class Op, class Config>
__device__ __forceinline__ void zero_sum(const Arrays<Op>& v) {
  const size_t i = size_t{blockIdx.x} * Config::block + threadIdx.x;
  const Vector<16> zeros{};
  if (i < v.n / (16 / sizeof(*v.out[0])))
    store_vector<normal>(output<Vector<16>>(v, 0, i), zeros.word);
}

#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
constexpr int widest_atomic = 16;
#else
constexpr int widest_atomic = 4;
#endif

template <int Bytes>
__device__ __forceinline__ void add_atomically(Vector<Bytes>* to, const Vector<Bytes>& value) {
  [[maybe_unused]] const unsigned* w = value.word;
  if constexpr (Bytes == 16 && Bytes <= widest_atomic) {
    asm volatile("red.global.add.noftz.v4.f16x2 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])
                 : "memory");
  } else if constexpr (Bytes == 8 && Bytes <= widest_atomic) {
    asm volatile("red.global.add.noftz.v2.f16x2 [%0], {%1, %2};"
                 :
                 : "l"(to), "r"(w[0]), "r"(w[1])
                 : "memory");
  } else {
#pragma unroll
    for (int k = 0; k < Bytes / 4; ++k) {
#if __CUDA_ARCH__ >= 700
      asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(to->word + k), "r"(w[k])
                   : "memory");
#else  // CUDA 12 builds for sm_52 unless it is told otherwise.
      for (unsigned seen = to->word[k], before = ~seen; seen != before;) {
        before = seen;
        seen = atomicCAS(to->word + k, before, F16::add(before, w[k]));
      }
#endif
    }
  }
}

template <class Op, class Config>
__device__ __forceinline__ void add_rows(const Arrays<Op>& v) {
  using V = Vector<Config::vec_bytes>;
  produce<Config, Op::scatters>(
      v, [&](unsigned, size_t i, const V& value) { add_atomically(output<V>(v, 0, i), value); });
}
