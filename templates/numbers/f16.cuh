#pragma once

#include "halves.cuh"

struct F16 : Halves<F16> {
  static __device__ __forceinline__ float widened(Element bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }

  static __device__ __forceinline__ Pack pack(const float* x) {
    Pack both;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(x[0]), "f"(x[1]));
#else
    asm("{ .reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }"
        : "=r"(both)
        : "f"(x[0]), "f"(x[1]));
#endif
    return both;
  }

#if __CUDA_ARCH__ >= 530
#define VECTUNE_PACKED(name) asm(#name ".rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b))
#else  // CUDA 12 builds for sm_52 unless it is told otherwise.
#define VECTUNE_PACKED(name) a = through_f32<F32::name>(a, b)
#endif
  // clang-format off
  static __device__ __forceinline__ Pack add(Pack a, Pack b) { VECTUNE_PACKED(add); return a; }
  static __device__ __forceinline__ Pack sub(Pack a, Pack b) { VECTUNE_PACKED(sub); return a; }
  static __device__ __forceinline__ Pack mul(Pack a, Pack b) { VECTUNE_PACKED(mul); return a; }
  // clang-format on
#undef VECTUNE_PACKED
};
