#pragma once

// The instructions are spelt out so that no compiler flag can change the result's bits.
struct AddBf16 {
  using Element = unsigned short;
  using Pack = unsigned;  // What one instruction adds: two elements.

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) {
    Pack sum;
#if __CUDA_ARCH__ >= 900
    asm("add.rn.bf16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
#elif __CUDA_ARCH__ >= 800
    const Pack ones = 0x3f803f80;
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(ones), "r"(b));
#else
    sum = add_as_f32(a << 16, b << 16) | add_as_f32(a & 0xffff0000, b & 0xffff0000) << 16;
#endif
    return sum;
  }

  // A bf16 is the upper half of an f32, which has bits enough that rounding twice is exact.
  static __device__ __forceinline__ unsigned add_as_f32(unsigned a, unsigned b) {
    unsigned sum;
    asm("add.rn.f32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    const bool is_nan = (sum & 0x7fffffff) > 0x7f800000;
    return is_nan ? 0x7fff : (sum + 0x7fff + (sum >> 16 & 1)) >> 16;
  }
};
