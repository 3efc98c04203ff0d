#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "subject.hpp"

// Inputs and expected sums, as bit patterns. Nothing here is shared with the templates.

using Bits = unsigned long long;

/// i32 borrows the layout of f32, whose extreme patterns also make integers overflow.
struct Format {
  int bytes;
  int fraction_bits;

  __host__ __device__ Bits sign() const { return Bits{1} << (8 * bytes - 1); }
  __host__ __device__ Bits all() const { return 2 * sign() - 1; }
  __host__ __device__ Bits least_normal() const { return Bits{1} << fraction_bits; }
  __host__ __device__ Bits infinity() const { return sign() - least_normal(); }
  __host__ __device__ Bits one() const { return sign() / 2 - least_normal(); }
};

__host__ __device__ inline Format format_of(Dtype dtype) {
  if (dtype == Dtype::f16) return {2, 10};
  if (dtype == Dtype::bf16) return {2, 7};
  return dtype == Dtype::f64 ? Format{8, 52} : Format{4, 23};
}

template <class T>
__host__ __device__ T from_bits(Bits bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
__host__ __device__ Bits to_bits(T value) {
  Bits bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

/// Each wider type has over twice the precision, so rounding the sum twice changes nothing.
__host__ __device__ inline Bits reference_sum(Dtype dtype, Bits a, Bits b) {
  switch (dtype) {
    case Dtype::f16:
      return to_bits(
          __float2half_rn(__half2float(from_bits<__half>(a)) + __half2float(from_bits<__half>(b))));
    case Dtype::bf16:
      return to_bits(__float2bfloat16_rn(from_bits<float>(a << 16) + from_bits<float>(b << 16)));
    case Dtype::f32:
      return to_bits(static_cast<float>(double{from_bits<float>(a)} + from_bits<float>(b)));
    case Dtype::f64:
      return to_bits(from_bits<double>(a) + from_bits<double>(b));
    default:
      return (a + b) & 0xffffffff;
  }
}

/// Equal bit for bit, or both NaN.
__host__ __device__ inline bool same(Dtype dtype, Bits x, Bits y) {
  const Format f = format_of(dtype);
  const bool both_nan = (x & ~f.sign()) > f.infinity() && (y & ~f.sign()) > f.infinity();
  return x == y || (both_nan && dtype != Dtype::i32);
}

/// A function of all 64 bits of the index, so that an index which wraps reads another value. Most
/// values lie near 1, where both operands show in the sum. One in eight is any pattern at all.
__host__ __device__ inline Bits random_value(Dtype dtype, unsigned seed, long long index) {
  Bits x = (static_cast<Bits>(index) + (Bits{seed} << 40)) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  x ^= x >> 32;
  const Format f = format_of(dtype);
  if ((x >> 56) % 8 == 0) return x & f.all();
  return (x & f.sign()) | (f.one() + (x & (4 * f.least_normal() - 1)));
}

/// Zeros, subnormals, values that round to even or overflow, infinities and NaNs, in both signs.
inline std::vector<Bits> special_values(Dtype dtype) {
  const Format f = format_of(dtype);
  const Bits normal = f.least_normal();
  const Bits half_ulp_of_one = f.one() - (f.fraction_bits + 1) * normal;
  std::vector<Bits> values;
  for (const Bits value :
       {Bits{0}, Bits{1}, normal / 2, normal - 1, normal, normal + 1, half_ulp_of_one, f.one(),
        f.one() + 1, f.infinity() - 1, f.infinity(), f.infinity() + 1, f.sign() - 1}) {
    values.insert(values.end(), {value, value | f.sign()});
  }
  return values;
}
