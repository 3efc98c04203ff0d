#pragma once

#include "reference.cuh"
#include "row_data.cuh"

// What reference.cuh does, for a formula with subscripts and reductions. The bounds are those of
// docs/rows.md.

__device__ inline Word ordered_bits(double x) {
  const Word bits = same_bits<Word>(x);
  return bits >> 63 != 0 ? ~bits : bits | Word{1} << 63;
}

__device__ inline double from_ordered(Word bits) {
  return same_bits<double>(bits >> 63 != 0 ? bits ^ Word{1} << 63 : ~bits);
}

// The least of some values is the greatest of their negatives, negated.
__device__ inline Traced flipped_for(Operation operation, Traced x) {
  return operation == Operation::amin ? Traced{-x.exact, {-x.range.high, -x.range.low}} : x;
}

__device__ inline void gather(Gathered& into, Operation operation, Traced term) {
  const auto [exact, range] = flipped_for(operation, term);
  into.is_unknown |= range.is_unknown();
  into.has_nan |= range.low != range.low;
  const double parts[] = {exact, range.low, range.high, fmax(fabs(range.low), fabs(range.high))};
  for (int k = 0; k < 4; ++k) into.sums[k] += parts[k];
  for (int k = 0; k < 3; ++k) {
    if (ordered_bits(parts[k]) > into.greatest[k]) into.greatest[k] = ordered_bits(parts[k]);
  }
}

__device__ inline Traced reduced(const Gathered& all, Operation operation, double count,
                                 Format working) {
  const double nan = infinite() - infinite();
  if (all.has_nan) return {nan, {nan, nan}};
  if (all.is_unknown) return {nan, unknown()};
  if (operation == Operation::amax || operation == Operation::amin) {
    const Word* bits = all.greatest;
    return flipped_for(operation,
                       {from_ordered(bits[0]), {from_ordered(bits[1]), from_ordered(bits[2])}});
  }
  const auto [exact, low, high, magnitude] = all.sums;
  if (!is_finite(rounded(working, 2 * magnitude))) {
    const bool is_sure = !is_finite(low) && low == high;  // Else a part of the sum may overflow.
    return {exact, is_sure ? Range{low, high} : unknown()};
  }
  const double slack =
      (working.bytes == 4 ? 16 : 16 + count) * power_of_two(-working.fraction_bits) * magnitude;
  const double divisor = operation == Operation::mean ? count : 1;
  return {exact / divisor,
          {rounded(working, (low - slack) / divisor), rounded(working, (high + slack) / divisor)}};
}

// Runs the instructions before `end`, at one element. Their reductions must have been gathered.
// Returns where those of the next one go.
__device__ inline Gathered* run_in_row(const Probe& probe, Gathered* gathered, int end,
                                       long long row, long long col, Traced* slots) {
  const Program& program = probe.program;
  for (int i = 0; i < end; ++i) {
    const Instruction& step = program.code[i];
    Traced& result = slots[step.to];
    if (reduces(step)) {
      const long long count = columns_of(probe, step);
      result = reduced(gathered[(row * probe.cols + col) / count], step.operation,
                       static_cast<double>(count), program.working);
      gathered += probe.n / count;
    } else if (step.operation == Operation::input || step.operation == Operation::rotate_half) {
      const auto half = static_cast<long long>(step.number / 2);
      const bool is_first_half = half != 0 && col / half % 2 == 0;
      const ProbeArray& array = probe.arrays[probe.in[step.from[0]]];
      const long long place =
          index_at(probe, array.subscript, row, is_first_half ? col + half : col - half);
      const double x =
          number_of(array.format, row_initial(probe, array, place)) * (is_first_half ? -1 : 1);
      result = {x, {x, x}};
    } else if (step.arity == 0) {
      const double held = rounded(program.working, step.number);
      result = {step.number, {held, held}};
    } else {
      result = trace(program, step, slots);
      if (step.operation == Operation::div && program.has_loose_division)
        result.range = widened(result.range, power_of_two(-22), power_of_two(-126));
    }
  }
  return gathered;
}
