#pragma once

// The instructions are spelt out so that no compiler flag can fuse two of them, or flush
// subnormals.
struct F32 {
  using Element = unsigned;
  using Pack = unsigned;  // The elements that are unpacked together.
  using Real = float;     // What they compute in.
  using Math = F32;
  static constexpr int lanes = 1;

  static __device__ __forceinline__ void unpack(Pack pack, Real* x) { *x = __uint_as_float(pack); }
  static __device__ __forceinline__ Pack pack(const Real* x) { return __float_as_uint(*x); }

#define VECTUNE_UNARY(name, instruction)                  \
  static __device__ __forceinline__ float name(float a) { \
    asm(instruction " %0, %0;" : "+f"(a));                \
    return a;                                             \
  }
#define VECTUNE_BINARY(name, instruction)                          \
  static __device__ __forceinline__ float name(float a, float b) { \
    float c;                                                       \
    asm(instruction " %0, %1, %2;" : "=f"(c) : "f"(a), "f"(b));    \
    return c;                                                      \
  }
  VECTUNE_BINARY(add, "add.rn.f32")
  VECTUNE_BINARY(sub, "sub.rn.f32")
  VECTUNE_BINARY(mul, "mul.rn.f32")
  VECTUNE_BINARY(div, "div.rn.f32")
  VECTUNE_BINARY(min, "min.f32")
  VECTUNE_BINARY(max, "max.f32")
  VECTUNE_BINARY(less, "set.lt.f32.f32")
  VECTUNE_BINARY(less_equal, "set.le.f32.f32")
  VECTUNE_BINARY(equal, "set.eq.f32.f32")
  VECTUNE_BINARY(not_equal, "set.neu.f32.f32")
  VECTUNE_UNARY(neg, "neg.f32")
  VECTUNE_UNARY(abs, "abs.f32")
  VECTUNE_UNARY(sqrt, "sqrt.rn.f32")
  VECTUNE_UNARY(floor, "cvt.rmi.f32.f32")
  VECTUNE_UNARY(ceil, "cvt.rpi.f32.f32")
  VECTUNE_UNARY(trunc, "cvt.rzi.f32.f32")
  VECTUNE_UNARY(rint, "cvt.rni.f32.f32")
#undef VECTUNE_UNARY
#undef VECTUNE_BINARY

  static __device__ __forceinline__ float fma(float a, float b, float c) {
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
    return c;
  }

  static __device__ __forceinline__ float select(float condition, float a, float b) {
    return __float_as_uint(condition) << 1 != 0 ? a : b;
  }
};
