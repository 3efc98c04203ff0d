#pragma once

#include "probe_types.cuh"

// Numbers of every dtype as doubles, and the test data. Like the rest of this folder it shares no
// code with the kernels, and is also plain C++.

template <class To, class From>
__device__ inline To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

__device__ inline Word sign_bit(Format format) { return Word{1} << (8 * format.bytes - 1); }

__device__ inline Word infinity_bits(Format format) {
  return (sign_bit(format) - 1) >> format.fraction_bits << format.fraction_bits;
}

__device__ inline int bias_of(Format format) {
  return static_cast<int>(infinity_bits(format) >> format.fraction_bits) / 2;
}

__device__ inline double power_of_two(int exponent) {
  return same_bits<double>(static_cast<Word>(1023 + exponent) << 52);
}

// Scaling lines the subnormals of the format up with those of a double.
__device__ inline double value_of(Format format, Word bits) {
  if (format.fraction_bits == 0) return static_cast<int>(bits);
  const Word magnitude = bits & (sign_bit(format) - 1);
  const Word least_special = format.fraction_bits == 3 ? 0x7f : infinity_bits(format);  // e4m3
  const Word special = magnitude >= least_special ? Word{0x7ff} << 52 : 0;
  const double value = same_bits<double>(magnitude << (52 - format.fraction_bits) | special) *
                       power_of_two(1023 - bias_of(format));
  return bits == magnitude ? value : -value;
}

// To nearest, and ties to even. Integers wrap, and fp8 saturates.
__device__ inline double rounded(Format format, double x) {
  if (format.fraction_bits == 0) return static_cast<int>(static_cast<long long>(x));
  if (format.bytes == 8 || x != x) return x;
  const bool saturates = format.bytes == 1;
  if (saturates) x = copysign(fmin(fabs(x), format.fraction_bits == 3 ? 448.0 : 57344.0), x);
  const int bias = bias_of(format);
  const int exponent = static_cast<int>(same_bits<Word>(x) >> 52 & 0x7ff) - 1023;
  if (exponent > bias && !saturates) return x * power_of_two(1023);
  // Adding so large a number leaves just the digits that the format has.
  const double large =
      1.5 * power_of_two((exponent > -bias ? exponent : 1 - bias) + 52 - format.fraction_bits);
  const double nearest = copysign(x + large - large, x);
  return saturates || fabs(nearest) < power_of_two(bias + 1) ? nearest : x * power_of_two(1023);
}

// Of a number that the format holds.
__device__ inline Word bits_of(Format format, double x) {
  if (format.fraction_bits == 0) return static_cast<unsigned>(static_cast<int>(x));
  if (x != x) return sign_bit(format) - 1;
  const double scaled = fabs(x) * power_of_two(bias_of(format) - 1023);
  const Word magnitude = same_bits<Word>(scaled) >> (52 - format.fraction_bits);
  return (magnitude & (sign_bit(format) - 1)) | (same_bits<Word>(x) >> 63) * sign_bit(format);
}

__device__ inline Word read_element(const void* array, Format format, long long i) {
  if (format.bytes == 1) return static_cast<const unsigned char*>(array)[i];
  if (format.bytes == 2) return static_cast<const unsigned short*>(array)[i];
  if (format.bytes == 4) return static_cast<const unsigned*>(array)[i];
  return static_cast<const Word*>(array)[i];
}

__device__ inline void write_element(void* array, Format format, long long i, Word bits) {
  if (format.bytes == 1) static_cast<unsigned char*>(array)[i] = static_cast<unsigned char>(bits);
  if (format.bytes == 2) static_cast<unsigned short*>(array)[i] = static_cast<unsigned short>(bits);
  if (format.bytes == 4) static_cast<unsigned*>(array)[i] = static_cast<unsigned>(bits);
  if (format.bytes == 8) static_cast<Word*>(array)[i] = bits;
}

__device__ inline unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x9e3779b1u;
  x = (x ^ x >> 15) * 0x85ebca6bu;
  return x ^ x >> 16;
}

__device__ inline Word random_bits(long long i, unsigned array) {
  const unsigned low = scramble(static_cast<unsigned>(i) ^
                                (16 * static_cast<unsigned>(i >> 32) + array + 1) * 0x632be5abu);
  return Word{scramble(low)} << 32 | low;
}

// The sum of the first `count` telescoping elements. Even a bf16 holds it.
__device__ inline int telescoped(long long count) {
  return static_cast<int>(random_bits(count, 0) % 256) - static_cast<int>(random_bits(0, 0) % 256);
}

// Element `i` of an array. Being a function of the index, it needs no copy to compare with.
__device__ inline Word input_at(Format format, Data data, unsigned array, long long i) {
  if (data.telescoping) return bits_of(format, telescoped(i + 1) - telescoped(i));
  return (random_bits(i, array) & data.keep) | data.set;
}
