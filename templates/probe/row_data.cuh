#pragma once

#include "own_data.cuh"

// The data of a check by rows, and the memory in which it keeps what is right.

// As a kernel stores it. A half or an fp8 is rounded by way of f32.
__device__ inline Word stored(Format format, double x) {
  if (format.is_bool) return x != 0;
  if (!is_whole(format)) return cast_to(format, format.bytes < 4 ? rounded(Format{4, 23}, x) : x);
  const Word most = format.is_unsigned ? 2 * sign_bit(format) - 1 : sign_bit(format) - 1;
  const double least = format.is_unsigned ? 0 : -static_cast<double>(sign_bit(format));
  if (x != x) return 0;
  return x >= static_cast<double>(most) ? most : cast_to(format, rint(fmax(x, least)));
}

// What element `i` holds before a launch. Among hard data, runs of usual values take turns with
// zeros, values around 1,000, a mask of -inf, values of 10^4, and a NaN at the end.
__device__ inline Word row_initial(const Probe& probe, const ProbeArray& array, long long i) {
  const Word usual = held(array, i);
  const bool is_full =
      array.subscript.has_rows && array.subscript.columns == Subscript::Columns::each;
  if (probe.hard_run == 0 || !is_full || !array.read || i < 0 || i >= array.elements) return usual;
  const Format format = array.format;
  const long long kind = i / probe.hard_run % 8;
  const Word random = random_bits(i, array.number + 8);
  if (kind == 1) return 0;
  if (is_whole(format)) return kind == 2 && !format.is_bool ? narrowed(format, random) : usual;
  const double infinity = same_bits<double>(Word{0x7ff} << 52);
  if (kind == 2) return stored(format, 1000 + value_of(format, usual));
  if (kind == 3 && random % 4 == 0) return stored(format, -infinity);
  if (kind == 4) return stored(format, random % 2 == 0 ? 1e4 : -1e4);
  return kind == 5 && (i + 1) % probe.hard_run == 0 ? sign_bit(format) - 1 : usual;
}

__device__ inline long long index_at(const Probe& probe, Subscript subscript, long long row,
                                     long long col) {
  using Columns = Subscript::Columns;
  if (!subscript.has_rows) row = 0;
  if (subscript.columns == Columns::none) return row;
  if (subscript.columns == Columns::period) return row * subscript.size + col % subscript.size;
  return (row * probe.cols + col) / (subscript.columns == Columns::groups ? subscript.size : 1);
}

// One reduction of one row or group. It starts as zeros.
struct Gathered {
  double sums[4];    // Of the exact values, the low ends, the high ends, and the magnitudes.
  Word greatest[3];  // Likewise, in bits that order as the values do.
  bool has_nan;
  bool is_unknown;
};

__device__ inline bool reduces(const Instruction& step) {
  return step.operation >= Operation::sum && step.operation <= Operation::amin;
}

__device__ inline long long columns_of(const Probe& probe, const Instruction& step) {
  return step.number == 0 ? probe.cols : static_cast<long long>(step.number);
}

// The room has, for each element of each output, the least and the greatest right result. This is
// where an output's begin. The reductions' follow those of the last.
__device__ inline long long bounds_offset(const Probe& probe, int output) {
  long long bytes = 0;
  for (int k = 0; k < output; ++k) {
    const ProbeArray& array = probe.arrays[probe.out[k]];
    bytes += (array.elements * array.format.bytes / 8 + 1) * 16;
  }
  return bytes;
}

__device__ inline long long room_bytes(const Probe& probe) {
  long long count = 0;
  for (int i = 0; i < probe.program.length; ++i) {
    if (reduces(probe.program.code[i])) count += probe.n / columns_of(probe, probe.program.code[i]);
  }
  return bounds_offset(probe, probe.program.outputs) +
         count * static_cast<long long>(sizeof(Gathered));
}
