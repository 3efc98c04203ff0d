#pragma once

#include "f32.cuh"
#include "values.cuh"

// A power of two that moves x to where its reciprocal is a normal number.
__device__ __forceinline__ float moderator(float x) {
  const float size = F32::abs(x);
  return size < 0x1p-100f ? 0x1p64f : size > 0x1p100f ? 0x1p-64f : 1.0f;
}

// Many values over few, to within two roundings. A true division costs four times as much.
template <class Many, class Few>
__device__ __forceinline__ auto quotient(const Many& x, const Few& divisor) {
  const auto scale = each<moderator>(divisor);
  const auto reciprocal = each<F32::div>(1.0f, each<F32::mul>(divisor, scale));
  return each<F32::mul>(each<F32::mul>(x, scale), reciprocal);
}
