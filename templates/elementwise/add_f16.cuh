#pragma once

// The instructions are spelt out so that no compiler flag can change the result's bits.
struct AddF16 {
  using Element = unsigned short;
  using Pack = unsigned;  // What one instruction adds: two elements.

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) {
    Pack sum;
#if __CUDA_ARCH__ >= 530
    asm("add.rn.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
#else  // CUDA 12 builds for sm_52 unless it is told otherwise.
    sum = add_as_f32(a, b) | add_as_f32(a >> 16, b >> 16) << 16;
#endif
    return sum;
  }

  // Adds the low halves. An f32 has bits enough that rounding twice is exact.
  static __device__ __forceinline__ unsigned add_as_f32(unsigned a, unsigned b) {
    Element sum;
    asm("{ .reg .f32 x, y; cvt.f32.f16 x, %1; cvt.f32.f16 y, %2;"
        "  add.rn.f32 x, x, y; cvt.rn.f16.f32 %0, x; }"
        : "=h"(sum)
        : "h"(static_cast<Element>(a)), "h"(static_cast<Element>(b)));
    return sum;
  }
};
