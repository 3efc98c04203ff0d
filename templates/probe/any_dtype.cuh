#pragma once

#include "formats.cuh"

// What formats.cuh does, also for the integers that only a user's kernel has.

__device__ inline bool is_whole(Format format) { return format.fraction_bits == 0; }
__device__ inline bool is_finite(double x) { return x - x == 0; }

// An integer's low bits.
__device__ inline Word narrowed(Format format, Word whole) {
  return format.is_bool ? Word{whole != 0} : whole & (2 * sign_bit(format) - 1);
}

// An integer in 64 bits.
__device__ inline Word extended(Format format, Word bits) {
  return format.is_unsigned ? bits : (bits ^ sign_bit(format)) - sign_bit(format);
}

__device__ inline double number_of(Format format, Word bits) {
  if (!is_whole(format)) return value_of(format, bits);
  if (format.is_unsigned) return static_cast<double>(bits);
  return static_cast<double>(static_cast<long long>(extended(format, bits)));
}

// As a cast would give: a float is rounded, and an integer is truncated and wraps.
__device__ inline Word cast_to(Format format, double x) {
  if (!is_whole(format)) return bits_of(format, rounded(format, x));
  if (format.is_bool) return x != 0;
  const Word size = fabs(x) < power_of_two(64) ? static_cast<Word>(fabs(x)) : 0;
  return narrowed(format, x < 0 ? 0 - size : size);
}

// How far apart the format's numbers lie at `x`.
__device__ inline double step_at(Format format, double x) {
  if (is_whole(format)) return 1;
  const int exponent = static_cast<int>(same_bits<Word>(x) >> 52 & 0x7ff) - 1023;
  const int least = 1 - bias_of(format);
  return power_of_two(exponent > least ? exponent : least) * power_of_two(-format.fraction_bits);
}
