#pragma once

#include "evaluate.cuh"
#include "staging.cuh"

// The sum of a vector. Every order of adding is fixed by the launch, so every run gives the same
// bits.

template <class Type>
struct Sum : Signature<Type, 1, 1, 0, false> {};

// The workspace: a count, then a sum for each block.
template <class Op>
struct Partials {
  using Real = typename Op::Type::Real;
  unsigned* count;
  Real* sums;

  __device__ __forceinline__ explicit Partials(const Arrays<Op>& v)
      : count(static_cast<unsigned*>(v.workspace)), sums(reinterpret_cast<Real*>(count + 2)) {}
};

template <class Type, int Packs, int Bytes>
__device__ __forceinline__ auto vector_sum(const Vector<Bytes>& x, unsigned first = 0) {
  using Math = typename Type::Math;
  if constexpr (Packs > 1) {
    return Math::add(vector_sum<Type, Packs / 2>(x, first),
                     vector_sum<Type, Packs / 2>(x, first + Packs / 2));
  } else {
    typename Type::Real lane[Type::lanes];
    Type::unpack(x.template get<typename Type::Pack>(first), lane);
    return Type::lanes == 1 ? lane[0] : Math::add(lane[0], lane[Type::lanes - 1]);
  }
}

// This thread's share of the input, which may start anywhere. The vectors begin at a cache line.
template <class Config, class Op>
__device__ __forceinline__ auto thread_sum(Arrays<Op> v) {
  using Type = typename Op::Type;
  using Math = typename Type::Math;
  using V = Vector<Config::vec_bytes>;
  constexpr unsigned size = sizeof(*v.in[0]);
  const auto* const all = v.in[0];
  const size_t to_line = (0 - reinterpret_cast<size_t>(all)) % 128 / size;
  const size_t head = to_line < v.n ? to_line : v.n;
  const size_t count = (v.n - head) / (sizeof(V) / size);
  v.in[0] += head;

  typename Type::Real sums[Config::unroll] = {};
#pragma unroll 1
  for (size_t start = first_tile<Config>(count); start < count; start += stride<Config>()) {
    const size_t first = start + place_in_tile<Config>();
    V x[Config::unroll] = {};
#pragma unroll
    for (unsigned k = 0; k < Config::unroll; ++k) {
      if (first + 32 * k < count) load_vector<Config::load>(x[k], input<V>(v, 0, first + 32 * k));
    }
    if constexpr (Config::prefetch_kib > 0) prefetch_ahead<Config>(v, start, count);
#pragma unroll
    for (unsigned k = 0; k < Config::unroll; ++k) {
      sums[k] = Math::add(sums[k], vector_sum<Type, sizeof(V) / sizeof(typename Type::Pack)>(x[k]));
    }
  }
#pragma unroll
  for (unsigned k = 1; k < Config::unroll; ++k) sums[0] = Math::add(sums[0], sums[k]);

  const size_t in_vectors = count * (sizeof(V) / size);
#pragma unroll 1
  for (size_t i = threadIdx.x; blockIdx.x == 0 && i < v.n - in_vectors; i += Config::block) {
    typename Type::Real lane[Type::lanes];
    Type::unpack(all[i < head ? i : i + in_vectors], lane);
    sums[0] = Math::add(sums[0], lane[0]);
  }
  return sums[0];
}

template <class Math, class Real>
__device__ __forceinline__ Real warp_sum(Real x) {
#pragma unroll
  for (int apart = 16; apart > 0; apart /= 2) x = Math::add(x, __shfl_xor_sync(~0u, x, apart));
  return x;
}

// The sum over the block's threads, for its first thread.
template <class Op, class Config, class Real>
__device__ __forceinline__ Real block_sum(Real x) {
  using Math = typename Op::Type::Math;
  Real* by_warp = reinterpret_cast<Real*>(staging);
  x = warp_sum<Math>(x);
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = x;
  __syncthreads();
  if (threadIdx.x >= 32) return x;
  return warp_sum<Math>(threadIdx.x < Config::block / 32 ? by_warp[threadIdx.x] : Real{});
}

// Adds the threads' sums, and writes the result.
template <class Config, class Op, class Real>
__device__ __forceinline__ void write_total(const Arrays<Op>& v, Real x) {
  const Real lanes[2] = {block_sum<Op, Config>(x)};
  if (threadIdx.x == 0) *v.out[0] = static_cast<typename Op::Type::Element>(Op::Type::pack(lanes));
}

template <class Config, class Op>
__device__ __forceinline__ void add_partials(const Arrays<Op>& v, unsigned blocks) {
  typename Op::Type::Real sum{};
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < blocks; i += Config::block) {
    sum = Op::Type::Math::add(sum, __ldcg(Partials<Op>(v).sums + i));
  }
  write_total<Config>(v, sum);
}

// kernel=single: one block does it all.
template <class Op, class Config>
__device__ __forceinline__ void sum_alone(const Arrays<Op>& v) {
  if constexpr (Config::dependent) await_producer<Config>();
  write_total<Config>(v, thread_sum<Config>(v));
}

// kernel=two_pass: each block leaves its sum, and a second launch of one block adds them.
template <class Op, class Config>
__device__ __forceinline__ void sum_blocks(const Arrays<Op>& v) {
  if constexpr (Config::dependent) await_producer<Config>();
  release_dependents();
  const auto sum = block_sum<Op, Config>(thread_sum<Config>(v));
  if (threadIdx.x != 0) return;
  const Partials<Op> partials(v);
  partials.sums[blockIdx.x] = sum;
  if (blockIdx.x == 0) *partials.count = gridDim.x;
}

template <class Op, class Config>
__device__ __forceinline__ void sum_partials(const Arrays<Op>& v) {
  if constexpr (Config::dependent) await_producer<Config>();
  add_partials<Config>(v, __ldcg(Partials<Op>(v).count));
}

// kernel=ticket: a first launch zeroes a count. In the second each block leaves its sum and takes a
// ticket, and whichever is last adds the sums.
template <class Op, class Config>
__device__ __forceinline__ void reset_tickets(const Arrays<Op>& v) {
  release_dependents();
  if (threadIdx.x == 0) *Partials<Op>(v).count = 0;
}

// The input may be read before the wait: `reset_tickets` is no dependent launch, so whatever wrote
// the input had ended before that began.
template <class Op, class Config>
__device__ __forceinline__ void sum_with_tickets(const Arrays<Op>& v) {
  const auto sum = block_sum<Op, Config>(thread_sum<Config>(v));
  if constexpr (Config::dependent) await_producer<Config>();
  bool is_last = false;
  if (threadIdx.x == 0) {
    const Partials<Op> partials(v);
    partials.sums[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicAdd(partials.count, 1) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(is_last)) add_partials<Config>(v, gridDim.x);
}
