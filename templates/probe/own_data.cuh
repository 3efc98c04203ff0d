#pragma once

#include "any_dtype.cuh"
#include "initial.cuh"

// What the arrays of a user's kernel hold before a call.

// Mixing permutes the numbers below a power of two. Walking on skips those that are too large.
__device__ inline Word shuffled(Word i, Word count, unsigned array) {
  int bits = 1;
  while (Word{1} << bits < count) ++bits;
  const Word mask = (Word{1} << bits) - 1;
  do {
    for (int round = 0; round < 4; ++round) {
      i = (i * 0x9e3779b97f4a7c15ull + random_bits(round, array)) & mask;
      i ^= i >> (bits + 1) / 2;
    }
  } while (i >= count);
  return i;
}

// From `low` to below `high`, even after rounding, if the format has such a number.
__device__ inline Word real_between(Format format, double low, double high, Word random) {
  const double share = static_cast<double>(random >> 11) * power_of_two(-53);
  const Word bits = cast_to(format, fma(share, high, fma(-share, low, low)));
  const double value = value_of(format, bits);
  if (low <= value && value < high) return bits;
  if (value == 0) return value < low ? 1 : sign_bit(format) | 1;
  return (value < low) == (value > 0) ? bits + 1 : bits - 1;
}

// Any integer may be a right result, so a second check has another poison.
__device__ inline Word poison_of(const ProbeArray& array) {
  return poison_bits(array.format) ^ (array.has_second_poison ? 0x24 : 0);
}

__device__ inline Word held(const ProbeArray& array, long long i) {
  const Format format = array.format;
  if (i < 0 || i >= array.elements) return guard_bits(format);
  if (!array.read) return poison_of(array);
  if (array.source != nullptr) return read_element(array.source, format, i);
  const Pattern& pattern = array.pattern;
  switch (pattern.kind) {
    case Pattern::Kind::constant:
      return pattern.low;
    case Pattern::Kind::iota:
      return cast_to(format, static_cast<double>(i));
    case Pattern::Kind::permutation:
      return cast_to(format, static_cast<double>(shuffled(i, array.elements, array.number)));
    case Pattern::Kind::range: {
      const Word random = random_bits(i, array.number);
      if (is_whole(format))
        return narrowed(format, pattern.low + random % (pattern.high - pattern.low));
      return real_between(format, same_bits<double>(pattern.low), same_bits<double>(pattern.high),
                          random);
    }
    default:
      return random_input(array, i);
  }
}
