#pragma once

#include "f32.cuh"

struct F16 {
  using Element = unsigned short;
  using Pack = unsigned;  // Two elements.
  using Real = float;
  using Math = F32;
  static constexpr int lanes = 2;

  static __device__ __forceinline__ void unpack(Pack pack, float* x) {
    x[0] = widened(pack & 0xffff);
    x[1] = widened(pack >> 16);
  }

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

  static __device__ __forceinline__ Pack add(Pack a, Pack b) {
#if __CUDA_ARCH__ >= 530
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else  // CUDA 12 builds for sm_52 unless told otherwise. From f32, rounding twice is exact.
    const float both[] = {widened(a) + widened(b), widened(a >> 16) + widened(b >> 16)};
    return pack(both);
#endif
  }

  static __device__ __forceinline__ Pack sub(Pack a, Pack b) {
#if __CUDA_ARCH__ >= 530
    asm("sub.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else  // CUDA 12 builds for sm_52 unless told otherwise. From f32, rounding twice is exact.
    const float both[] = {widened(a) - widened(b), widened(a >> 16) - widened(b >> 16)};
    return pack(both);
#endif
  }

  static __device__ __forceinline__ Pack mul(Pack a, Pack b) {
#if __CUDA_ARCH__ >= 530
    asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else  // CUDA 12 builds for sm_52 unless told otherwise. From f32, rounding twice is exact.
    const float both[] = {widened(a) * widened(b), widened(a >> 16) * widened(b >> 16)};
    return pack(both);
#endif
  }
};
