#pragma once

#include "f32.cuh"
#include "tile.cuh"
#include "values.cuh"

// Every reduction has a fixed order, so the same input gives the same bits.

// `Running` is what a thread carries from tile to tile. In f32 that would make the error of a sum
// grow with the width.
struct Sum {
  template <class Real>
  using Running = double;

  static __device__ __forceinline__ float none() { return 0; }
  static __device__ __forceinline__ float combine(float a, float b) { return F32::add(a, b); }
  static __device__ __forceinline__ double combine(double a, double b) { return a + b; }
};

// Unlike `max` and `min`, these keep a NaN.
template <bool IsGreatest>
struct Extreme {
  template <class Real>
  using Running = Real;

  static __device__ __forceinline__ float none() {
    return __uint_as_float(IsGreatest ? 0xff800000 : 0x7f800000);
  }
  static __device__ __forceinline__ float combine(float a, float b) {
#if __CUDA_ARCH__ >= 800
    float c;
    if constexpr (IsGreatest) asm("max.NaN.f32 %0, %1, %2;" : "=f"(c) : "f"(a), "f"(b));
    if constexpr (!IsGreatest) asm("min.NaN.f32 %0, %1, %2;" : "=f"(c) : "f"(a), "f"(b));
    return c;
#else
    return a != a ? a : b != b ? b : IsGreatest ? F32::max(a, b) : F32::min(a, b);
#endif
  }
  static __device__ __forceinline__ double combine(double a, double b) {
    return a != a || (IsGreatest ? a > b : a < b) ? a : b;
  }
};

using Greatest = Extreme<true>;
using Least = Extreme<false>;

// Sums of `count` values each, which is `Known` unless that is 0, as their means.
template <class Math, size_t Known, class Sums>
__device__ __forceinline__ auto averaged(const Sums& sums, size_t count = Known) {
  using Real = typename Math::Real;
  if constexpr (Known != 0 && (Known & (Known - 1)) == 0) {
    return each<Math::mul>(sums, Real(1) / Known);
  } else {
    return each<Math::div>(sums, Known != 0 ? Real(Known) : Real(count));
  }
}

// Pairwise.
template <class How, int Count, class Real>
__device__ __forceinline__ Real fold(const Real* x) {
  if constexpr (Count == 1) {
    return *x;
  } else {
    return How::combine(fold<How, Count / 2>(x), fold<How, Count - Count / 2>(x + Count / 2));
  }
}

// Across so many adjacent lanes of a warp, a power of two. Each gets the same result.
template <class How, int Count, class Real>
__device__ __forceinline__ Real fold_lanes(Real x) {
#pragma unroll
  for (int apart = Count / 2; apart > 0; apart /= 2)
    x = How::combine(x, __shfl_xor_sync(~0u, x, apart));
  return x;
}

// A value for each of the tile's vectors: that of the `Group` columns which it lies in. They are a
// warp's at most.
template <class How, int Group, class Config, class Many>
__device__ __forceinline__ auto fold_groups(const Tile<Config>&, const Many& x) {
  constexpr int lanes = Config::lanes, count = Config::unroll * lanes;
  decltype(pick<count>(x, 0)) terms[lanes];
  Values<decltype(pick<count>(x, 0)), Config::unroll> y;
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
#pragma unroll
    for (int i = 0; i < lanes; ++i) terms[i] = pick<count>(x, k * lanes + i);
    y.of[k] = fold_lanes<How, Group / lanes>(fold<How, lanes>(terms));
  }
  return y;
}
