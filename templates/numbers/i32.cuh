#pragma once

// Arithmetic is unsigned, so that overflow wraps.
struct I32 {
  using Element = unsigned;
  using Pack = unsigned;
  using Real = int;
  using Math = I32;
  static constexpr int lanes = 1;

  static __device__ __forceinline__ void unpack(Pack pack, int* x) { *x = static_cast<int>(pack); }
  static __device__ __forceinline__ Pack pack(const int* x) { return static_cast<Pack>(*x); }

  static __device__ __forceinline__ int add(int a, int b) { return int(Pack(a) + Pack(b)); }
  static __device__ __forceinline__ int sub(int a, int b) { return int(Pack(a) - Pack(b)); }
  static __device__ __forceinline__ int mul(int a, int b) { return int(Pack(a) * Pack(b)); }
  static __device__ __forceinline__ int fma(int a, int b, int c) { return add(mul(a, b), c); }
  static __device__ __forceinline__ int neg(int a) { return sub(0, a); }
  static __device__ __forceinline__ int abs(int a) { return a < 0 ? neg(a) : a; }
  static __device__ __forceinline__ int min(int a, int b) { return a < b ? a : b; }
  static __device__ __forceinline__ int max(int a, int b) { return a < b ? b : a; }
  static __device__ __forceinline__ int less(int a, int b) { return a < b; }
  static __device__ __forceinline__ int less_equal(int a, int b) { return a <= b; }
  static __device__ __forceinline__ int equal(int a, int b) { return a == b; }
  static __device__ __forceinline__ int not_equal(int a, int b) { return a != b; }
  static __device__ __forceinline__ int select(int c, int a, int b) { return c != 0 ? a : b; }
};
