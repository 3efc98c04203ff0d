#pragma once

#include "f16.cuh"

// e4m3, which has no infinity, and e5m2. Stores round to nearest, and saturate.
template <int Fraction>
struct Fp8 {
  using Element = unsigned char;
  using Pack = unsigned short;  // Two elements.
  using Real = float;
  static constexpr int lanes = 2;

  static __device__ __forceinline__ void unpack(Pack pack, float* x) {
    unsigned halves = (pack & 0xffu) << 8 | (pack & 0xff00u) << 16;  // An e5m2 is half an f16.
    if constexpr (Fraction == 3) {
#if __CUDA_ARCH__ >= (__CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 ? 900 : 890)
      asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pack));
#else
      // With the exponent a place lower, it is an f16 that is 256 times too small.
      F16::unpack((halves & 0x80008000) | (halves & 0x7f007f00) >> 1, x);
      for (int i = 0; i < 2; ++i)
        x[i] = (pack >> 8 * i & 0x7f) == 0x7f ? __uint_as_float(0x7fffffff) : 256 * x[i];
      return;
#endif
    }
    F16::unpack(halves, x);
  }

  static __device__ __forceinline__ Pack pack(const float* x) {
    Pack both;
#if __CUDA_ARCH__ >= (__CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 ? 900 : 890)
    if constexpr (Fraction == 3) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(both) : "f"(x[0]), "f"(x[1]));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;" : "=h"(both) : "f"(x[0]), "f"(x[1]));
    }
#else
    const auto rounded = [](unsigned bits) {
      constexpr unsigned dropped = 23 - Fraction, largest = Fraction == 3 ? 0x7e : 0x7b;
      constexpr unsigned least = Fraction == 3 ? 121 : 113;  // The least normal's exponent in f32.
      constexpr unsigned large = (least + dropped) << 23;    // Its last digit is a subnormal's.
      const unsigned size = bits & 0x7fffffff;
      if (size > 0x7f800000) return 0x7fu;
      const unsigned nearest =
          size < least << 23
              ? __float_as_uint(F32::add(__uint_as_float(size), __uint_as_float(large))) - large
              : (size - ((least - 1) << 23) + (1u << dropped) / 2 - 1 + (size >> dropped & 1)) >>
                    dropped;
      return (bits >> 24 & 0x80) | (nearest < largest ? nearest : largest);
    };
    both = Pack(rounded(__float_as_uint(x[0])) | rounded(__float_as_uint(x[1])) << 8);
#endif
    return both;
  }
};
