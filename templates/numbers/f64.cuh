#pragma once

// The intrinsics keep the compiler from fusing a product with a sum.
struct F64 {
  using Element = unsigned long long;
  using Pack = unsigned long long;
  using Real = double;
  using Math = F64;
  static constexpr int lanes = 1;

  static __device__ __forceinline__ void unpack(Pack pack, Real* x) {
    *x = __longlong_as_double(static_cast<long long>(pack));
  }
  static __device__ __forceinline__ Pack pack(const Real* x) {
    return static_cast<Pack>(__double_as_longlong(*x));
  }

  static __device__ __forceinline__ Real add(Real a, Real b) { return __dadd_rn(a, b); }
  static __device__ __forceinline__ Real sub(Real a, Real b) { return __dsub_rn(a, b); }
  static __device__ __forceinline__ Real mul(Real a, Real b) { return __dmul_rn(a, b); }
  static __device__ __forceinline__ Real div(Real a, Real b) { return a / b; }
  static __device__ __forceinline__ Real min(Real a, Real b) { return ::fmin(a, b); }
  static __device__ __forceinline__ Real max(Real a, Real b) { return ::fmax(a, b); }
  static __device__ __forceinline__ Real less(Real a, Real b) { return a < b; }
  static __device__ __forceinline__ Real less_equal(Real a, Real b) { return a <= b; }
  static __device__ __forceinline__ Real equal(Real a, Real b) { return a == b; }
  static __device__ __forceinline__ Real not_equal(Real a, Real b) { return a != b; }
  static __device__ __forceinline__ Real neg(Real a) { return -a; }
  static __device__ __forceinline__ Real abs(Real a) { return ::fabs(a); }
  static __device__ __forceinline__ Real sqrt(Real a) { return ::sqrt(a); }
  static __device__ __forceinline__ Real floor(Real a) { return ::floor(a); }
  static __device__ __forceinline__ Real ceil(Real a) { return ::ceil(a); }
  static __device__ __forceinline__ Real trunc(Real a) { return ::trunc(a); }
  static __device__ __forceinline__ Real rint(Real a) { return ::rint(a); }
  static __device__ __forceinline__ Real fma(Real a, Real b, Real c) { return ::fma(a, b, c); }
  static __device__ __forceinline__ Real select(Real c, Real a, Real b) { return c != 0 ? a : b; }
};
