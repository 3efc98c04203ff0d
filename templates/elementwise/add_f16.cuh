#pragma once

// The instruction is spelt out so that no compiler flag can change the result's bits.
struct AddF16 {
  using Element = unsigned short;
  using Pack = unsigned;  // What one instruction adds: two elements.

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) {
    Pack sum;
    asm("add.rn.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
  }
};
