#pragma once

#include "f32.cuh"

// For GPUs with no packed instruction. An f32 has bits enough that rounding twice is exact.
template <class Type, float (*Apply)(float, float)>
__device__ __forceinline__ unsigned through_f32(unsigned a, unsigned b) {
  float x[2], y[2];
  Type::unpack(a, x);
  Type::unpack(b, y);
  const float z[2] = {Apply(x[0], y[0]), Apply(x[1], y[1])};
  return Type::pack(z);
}
