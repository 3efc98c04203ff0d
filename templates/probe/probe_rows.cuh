#pragma once

#include "row_data.cuh"
#include "sweep.cuh"

// The kernels that fill the arrays of a check by rows, and compare each config's results with the
// bounds that trace_rows.cuh has left.

// `which` has a bit for each array.
extern "C" __global__ void fill_row_arrays(const Probe probe, unsigned which) {
  for (int k = 0; k < probe.count; ++k) {
    if ((which >> k & 1) == 0) continue;
    const ProbeArray& array = probe.arrays[k];
    for_each_place(array, [&](long long i) {
      write_element(array.start, array.format, i, row_initial(probe, array, i));
    });
  }
}

__device__ inline bool is_within(const void* bounds, Format format, long long i, Word bits) {
  const double got = number_of(format, bits);
  const double low = number_of(format, read_element(bounds, format, 2 * i));
  const double high = number_of(format, read_element(bounds, format, 2 * i + 1));
  return low > high || (low != low ? got != got : low <= got && got <= high);
}

extern "C" __global__ void compare_row_arrays(const Probe probe, const char* room, Tally* tally) {
  Findings findings;
  for (int k = 0; k < probe.count; ++k) {
    const ProbeArray& array = probe.arrays[k];
    int output = 0;
    while (array.written && probe.out[output] != k) ++output;
    const char* const bounds = room + bounds_offset(probe, output);
    for_each_place(array, [&](long long i) {
      const bool inside = 0 <= i && i < array.elements;
      const Word bits = read_element(array.start, array.format, i);
      if (!inside || !array.written) {
        if (bits == row_initial(probe, array, i)) return;
        return findings.add(i, inside ? Fault::input_changed : Fault::guard_overwritten);
      }
      // Only a dtype of two bytes or more is sure to have a NaN that no arithmetic makes.
      const bool is_poison = !array.read && bits == poison_bits(array.format);
      const bool is_never_right = is_poison && array.format.bytes > 1 && !is_whole(array.format);
      if (is_never_right || !is_within(bounds, array.format, i, bits))
        findings.add(i, is_poison ? Fault::unwritten : Fault::wrong_result);
    });
  }
  findings.report(&tally->finding);
}
