#pragma once

#include "halves.cuh"

// A bf16 is the upper half of an f32.
struct Bf16 {
  using Element = unsigned short;
  using Pack = unsigned;  // Two elements.
  using Real = float;
  using Math = F32;
  static constexpr int lanes = 2;

  static __device__ __forceinline__ void unpack(Pack pack, float* x) {
    x[0] = widened(pack & 0xffff);
    x[1] = widened(pack >> 16);
  }

  static __device__ __forceinline__ float widened(unsigned bits) {
    return __uint_as_float(bits << 16);
  }

  static __device__ __forceinline__ Pack pack(const float* x) {
#if __CUDA_ARCH__ >= 800
    Pack both;
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(x[0]), "f"(x[1]));
    return both;
#else
    const auto rounded = [](unsigned bits) {
      const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
      return is_nan ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    };
    return rounded(__float_as_uint(x[0])) | rounded(__float_as_uint(x[1])) << 16;
#endif
  }

  // sm_80 has only the fused instruction, which does the other three with these constants.
  static constexpr Pack one = 0x3f803f80, minus_one = 0xbf80bf80, minus_zero = 0x80008000;
#if __CUDA_ARCH__ >= 900
#define VECTUNE_PACKED(name, x, y, z) asm(#name ".rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b))
#elif __CUDA_ARCH__ >= 800
#define VECTUNE_PACKED(name, x, y, z) \
  asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(x), "r"(y), "r"(z))
#else
#define VECTUNE_PACKED(name, x, y, z) a = through_f32<Bf16, F32::name>(a, b)
#endif
  static __device__ __forceinline__ Pack add(Pack a, Pack b) {
    VECTUNE_PACKED(add, a, one, b);
    return a;
  }
  static __device__ __forceinline__ Pack sub(Pack a, Pack b) {
    VECTUNE_PACKED(sub, b, minus_one, a);
    return a;
  }
  static __device__ __forceinline__ Pack mul(Pack a, Pack b) {
    VECTUNE_PACKED(mul, a, b, minus_zero);
    return a;
  }
#undef VECTUNE_PACKED
};
