#pragma once

#include "f32.cuh"

// Two 16-bit numbers in a word. `Format` converts one.
template <class Format>
struct Halves {
  using Element = unsigned short;
  using Pack = unsigned;
  using Real = float;
  using Math = F32;
  static constexpr int lanes = 2;

  static __device__ __forceinline__ void unpack(Pack pack, float* x) {
    x[0] = Format::widened(pack & 0xffff);
    x[1] = Format::widened(pack >> 16);
  }

  // For GPUs with no packed instruction. An f32 has bits enough that rounding twice is exact.
  template <float (*Apply)(float, float)>
  static __device__ __forceinline__ Pack through_f32(Pack a, Pack b) {
    float x[2], y[2];
    unpack(a, x);
    unpack(b, y);
    const float z[2] = {Apply(x[0], y[0]), Apply(x[1], y[1])};
    return Format::pack(z);
  }
};
