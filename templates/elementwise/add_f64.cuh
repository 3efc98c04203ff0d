#pragma once

struct AddF64 {
  using Element = unsigned long long;
  using Pack = unsigned long long;

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) {
    Pack sum;
    asm("add.rn.f64 %0, %1, %2;" : "=l"(sum) : "l"(a), "l"(b));
    return sum;
  }
};
