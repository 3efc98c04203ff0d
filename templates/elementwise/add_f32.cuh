#pragma once

// The instruction is spelt out because --use_fast_math would flush subnormals from `a + b`.
struct AddF32 {
  using Element = unsigned;
  using Pack = unsigned;

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) {
    Pack sum;
    asm("add.rn.f32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
  }
};
