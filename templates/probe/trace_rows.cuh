#pragma once

#include "row_reference.cuh"
#include "sweep.cuh"

// The reference of a check by rows. Configs add in different orders, and so share no digest.
// Instead this slow kernel leaves bounds for each result in a room, which starts as zeros.

__device__ inline void merge(Gathered& all, const Gathered& own) {
  for (int k = 0; k < 4; ++k) atomicAdd(&all.sums[k], own.sums[k]);
  for (int k = 0; k < 3; ++k) atomicMax(&all.greatest[k], own.greatest[k]);
  if (own.has_nan) all.has_nan = true;
  if (own.is_unknown) all.is_unknown = true;
}

// A least bound above the greatest allows any result.
__device__ inline void write_bounds(void* bounds, Format format, long long i, Range range) {
  Word low = stored(format, range.low), high = stored(format, range.high);
  const bool is_either = format.is_bool && !range.is_point() && range.holds(0);
  if (range.is_unknown() || is_either) low = stored(format, 1), high = 0;
  write_element(bounds, format, 2 * i, low);
  write_element(bounds, format, 2 * i + 1, high);
}

// It is launched with the place of each reduction in the program, which it gathers. Then with the
// program's length: it writes the bounds, and tallies the error of what the outputs hold.
extern "C" __global__ void trace_row_arrays(const Probe probe, int end, char* room, Tally* tally) {
  const Program& program = probe.program;
  const bool is_last = end == program.length;
  const long long length = is_last ? 1 : columns_of(probe, program.code[end]);
  const long long part = 16, parts = (length + part - 1) / part;
  auto* const first = reinterpret_cast<Gathered*>(room + bounds_offset(probe, program.outputs));
  Errors errors;
  Word bounded = 0;
  for_each_index(0, probe.n / length * parts, [&](long long task) {
    const long long stretch = task / parts, start = task % parts * part;
    const long long row = stretch * length / probe.cols, col = stretch * length % probe.cols;
    Traced slots[most_slots];
    Gathered own{};
    Gathered* next = nullptr;
    for (long long k = start; k < start + part && k < length; ++k) {
      next = run_in_row(probe, first, end, row, col + k, slots);
      if (!is_last) gather(own, program.code[end].operation, slots[program.code[end].from[0]]);
    }
    if (!is_last) return merge(next[stretch], own);
    for (int k = 0; k < program.outputs; ++k) {
      const ProbeArray& array = probe.arrays[probe.out[k]];
      const long long i = index_at(probe, array.subscript, row, col);
      if (col > 0 && index_at(probe, array.subscript, row, col - 1) == i) continue;
      const auto [exact, range] = slots[program.result[k]];
      write_bounds(room + bounds_offset(probe, k), array.format, i, range);
      bounded += range.is_unknown() ? 0 : 1;
      const double got = number_of(array.format, read_element(array.start, array.format, i));
      errors.add(got, exact);
    }
  });
  tally_up(&tally->bounded, bounded);
  errors.report(tally);
}
