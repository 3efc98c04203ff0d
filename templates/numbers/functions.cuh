#pragma once

// The approximate functions: CUDA's own, and the activations that are made of them.
template <class Real>
struct Precise {
  static __device__ __forceinline__ Real exp(Real x) { return ::exp(x); }
  static __device__ __forceinline__ Real exp2(Real x) { return ::exp2(x); }
  static __device__ __forceinline__ Real expm1(Real x) { return ::expm1(x); }
  static __device__ __forceinline__ Real log(Real x) { return ::log(x); }
  static __device__ __forceinline__ Real log2(Real x) { return ::log2(x); }
  static __device__ __forceinline__ Real log10(Real x) { return ::log10(x); }
  static __device__ __forceinline__ Real log1p(Real x) { return ::log1p(x); }
  static __device__ __forceinline__ Real rsqrt(Real x) { return ::rsqrt(x); }
  static __device__ __forceinline__ Real sin(Real x) { return ::sin(x); }
  static __device__ __forceinline__ Real cos(Real x) { return ::cos(x); }
  static __device__ __forceinline__ Real atan(Real x) { return ::atan(x); }
  static __device__ __forceinline__ Real tanh(Real x) { return ::tanh(x); }
  static __device__ __forceinline__ Real erf(Real x) { return ::erf(x); }
  static __device__ __forceinline__ Real tan(Real x) { return ::tan(x); }
  static __device__ __forceinline__ Real pow(Real x, Real y) {
    // Under --use_fast_math, `powf` is exp2(y * log2(x)), which fails for x from 0 down.
    if (y == 0 || x == 1) return 1;
    const bool is_whole = ::trunc(y) == y;
    const Real size = ::pow(is_whole ? ::fabs(x) : x, y);
    return is_whole && ::trunc(y / 2) != y / 2 ? ::copysign(size, x) : size;
  }

  // 1 / x to one ulp, for x from 1. A rounded division would cost as much as the exp beside it.
  static __device__ __forceinline__ Real reciprocal(Real x) {
    if constexpr (sizeof(Real) == 4) {
      asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
      return x;
    } else {
      return 1 / x;
    }
  }

  // The forms below have no difference of near equals, and so stay accurate where they are small.
  static __device__ __forceinline__ Real sigmoid(Real x) { return reciprocal(1 + exp(-x)); }
  static __device__ __forceinline__ Real silu(Real x) { return x * sigmoid(x); }
  static __device__ __forceinline__ Real gelu(Real x) {
    return Real(0.5) * x * ::erfc(Real(-0.7071067811865476) * x);
  }
  static __device__ __forceinline__ Real gelu_tanh(Real x) { return x * sigmoid(gelu_cubic(x)); }
  static __device__ __forceinline__ Real softplus(Real x) {
    return ::fmax(x, Real(0)) + log1p(exp(-::fabs(x)));
  }

  // 2 sqrt(2 / pi) (x + 0.044715 x^3)
  static __device__ __forceinline__ Real gelu_cubic(Real x) {
    return x * (Real(1.5957691216057308) + Real(0.07135481627260025) * x * x);
  }
};

// What --fast-math replaces with the hardware's approximations.
struct Fast : Precise<float> {
  static __device__ __forceinline__ float exp(float x) { return __expf(x); }
  static __device__ __forceinline__ float log(float x) { return __logf(x); }
  static __device__ __forceinline__ float log2(float x) { return __log2f(x); }
  static __device__ __forceinline__ float log10(float x) { return __log10f(x); }
  static __device__ __forceinline__ float sin(float x) { return __sinf(x); }
  static __device__ __forceinline__ float cos(float x) { return __cosf(x); }

  static __device__ __forceinline__ float div(float x, float y) {
    asm("div.full.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
  }
  static __device__ __forceinline__ float sqrt(float x) {
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
  }
#if __CUDA_ARCH__ >= 750
  static __device__ __forceinline__ float tanh(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif

  static __device__ __forceinline__ float sigmoid(float x) {
    x *= -1.442695041f;
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return reciprocal(1 + x);
  }
  static __device__ __forceinline__ float silu(float x) { return x * sigmoid(x); }
  static __device__ __forceinline__ float gelu_tanh(float x) { return x * sigmoid(gelu_cubic(x)); }
};
