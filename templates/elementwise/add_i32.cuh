#pragma once

// Unsigned, so that overflow wraps.
struct AddI32 {
  using Element = unsigned;
  using Pack = unsigned;

  static __device__ __forceinline__ Pack apply(Pack a, Pack b) { return a + b; }
};
