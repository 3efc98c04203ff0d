#pragma once

#include "formats.cuh"

// What guards, outputs and random inputs hold before a launch.

__device__ inline Word guard_bits(Format format) {
  return 0x5a5a5a5a5a5a5a5aull >> (64 - 8 * format.bytes);
}

// A NaN that no arithmetic makes.
__device__ inline Word poison_bits(Format format) {
  return guard_bits(format) | (format.fraction_bits == 0 ? 1 : infinity_bits(format));
}

// Never the poison, since an output may be a copy of it.
__device__ inline Word random_input(const ProbeArray& array, long long i) {
  const Word bits = input_at(array.format, array.data, array.number, i);
  return bits == poison_bits(array.format) ? bits ^ 1 : bits;
}
