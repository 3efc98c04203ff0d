#pragma once

// Integers that hold real numbers. Stores round to nearest and saturate, and NaN becomes 0.
template <class Integer, class Computed>
struct Whole {
  using Element = Integer;
  using Pack = Integer;
  using Real = Computed;
  static constexpr int lanes = 1;

  static __device__ __forceinline__ void unpack(Pack pack, Real* x) { *x = Real(pack); }

  static __device__ __forceinline__ Pack pack(const Real* x) {
    constexpr long long most = ~0ull >> (64 - 8 * sizeof(Integer) + (Integer(-1) < 1));
    constexpr long long least = Integer(-1) < 1 ? -most - 1 : 0;
    if (*x != *x) return 0;
    if constexpr (sizeof(Real) == 4) {
      return Pack(__float2int_rn(::fminf(::fmaxf(*x, least), most)));
    } else {
      const long long nearest = __double2ll_rn(*x);
      return Pack(nearest < least ? least : nearest > most ? most : nearest);
    }
  }
};

// Anything but zero is true.
template <class Computed>
struct Truth {
  using Element = unsigned char;
  using Pack = unsigned char;
  using Real = Computed;
  static constexpr int lanes = 1;

  static __device__ __forceinline__ void unpack(Pack pack, Real* x) { *x = pack != 0; }

  static __device__ __forceinline__ Pack pack(const Real* x) {
    if constexpr (sizeof(Real) == 4) {
      return __float_as_uint(*x) << 1 != 0;  // A comparison might flush subnormals.
    } else {
      return *x != 0;
    }
  }
};
