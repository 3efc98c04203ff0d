#pragma once

#include "own_data.cuh"
#include "reference.cuh"

// When a result of a user's kernel counts as right.

// In the program's integer type, which a double might not hold.
__device__ inline Word apply_whole(Operation operation, Word x, Word y, Word z, Format working) {
  const Word flip = working.is_unsigned ? 0 : Word{1} << 63;
  const bool is_less = (x ^ flip) < (y ^ flip);
  // clang-format off
  switch (operation) {
    case Operation::add: return x + y;
    case Operation::sub: return x - y;
    case Operation::mul: return x * y;
    case Operation::fma: return x * y + z;
    case Operation::neg: return 0 - x;
    case Operation::less: return is_less;
    case Operation::less_equal: return is_less || x == y;
    case Operation::equal: return x == y;
    case Operation::not_equal: return x != y;
    case Operation::select: return x != 0 ? y : z;
    case Operation::abs: return (x & flip) != 0 ? 0 - x : x;
    case Operation::min: return is_less ? x : y;
    case Operation::max: return is_less ? y : x;
    default: return x;
  }
  // clang-format on
}

struct Right {
  Word bits;
  double value;  // Of a formula of floats, before rounding.
};

// A number in the probe's program, whose inputs are the probe's first arrays.
__device__ inline Right evaluate(const Probe& probe, int slot, Format format, long long i) {
  const Program& program = probe.program;
  const Format working = program.working;
  Word slots[most_slots];
  for (int k = 0; k < program.length; ++k) {
    const Instruction& step = program.code[k];
    Word of[3] = {};
    for (int j = 0; j < step.arity; ++j) of[j] = slots[step.from[j]];
    const bool is_input = step.operation == Operation::input;
    const ProbeArray& input = probe.arrays[is_input ? step.from[0] : 0];
    const Word bits = is_input ? held(input, i) : 0;
    if (is_whole(working)) {
      const Word whole = is_input ? extended(input.format, bits)
                         : step.arity == 0
                             ? cast_to(working, step.number)
                             : apply_whole(step.operation, of[0], of[1], of[2], working);
      slots[step.to] = extended(working, narrowed(working, whole));
    } else {
      slots[step.to] =
          same_bits<Word>(is_input          ? number_of(input.format, bits)
                          : step.arity == 0 ? step.number
                                            : apply(step.operation, same_bits<double>(of[0]),
                                                    same_bits<double>(of[1]),
                                                    same_bits<double>(of[2]), Format{8, 52}));
    }
  }
  const double real = same_bits<double>(slots[slot]);
  const Word bits = is_whole(working) ? narrowed(format, slots[slot]) : cast_to(format, real);
  return {bits, is_whole(format) ? number_of(format, bits) : real};
}

// Of the probe's last array.
__device__ inline Right right_at(const Probe& probe, const Task& task, long long i) {
  const ProbeArray& array = probe.arrays[probe.count - 1];
  if (array.expected == nullptr) return evaluate(probe, task.slot, array.format, i);
  const Word bits = read_element(array.expected, array.format, i);
  return {bits, number_of(array.format, bits)};
}

// `a` less `b`, in magnitude. 0 for two NaNs, or equal infinities. Only equal integers give 0.
__device__ inline double distance(Format format, Word a, Word b) {
  if (is_whole(format)) {
    const Word flip = format.is_unsigned ? 0 : sign_bit(format);
    a ^= flip;
    b ^= flip;
    return static_cast<double>(a < b ? b - a : a - b);
  }
  const double x = value_of(format, a), y = value_of(format, b);
  return x == y || (x != x && y != y) ? 0 : fabs(x - y);
}

__device__ inline bool is_close(const ProbeArray& array, Word got, Right right, double floor) {
  const Format format = array.format;
  const double apart = distance(format, got, right.bits);
  if (apart == 0) return true;
  if (array.tolerance == 0 || !is_finite(right.value)) return false;
  const double allowed = array.tolerance * (fabs(right.value) + floor);
  if (is_whole(format)) return apart <= allowed;
  // An f16 soon underflows. The others' subnormals may be flushed to zero.
  const double tiny =
      format.fraction_bits == 10 ? step_at(format, 0) : power_of_two(1 - bias_of(format));
  return fabs(value_of(format, got) - right.value) <= allowed + tiny;
}

// An update may be far smaller than the tolerance of the number that it updates.
__device__ inline bool is_updated_enough(Format format, Word before, Word got, Right right,
                                         const Task& task) {
  const double size = fmax(fmax(fabs(right.value), fabs(number_of(format, before))), task.floor);
  const double change = distance(format, before, right.bits);
  return !is_finite(change) || distance(format, got, right.bits) <=
                                   (change + task.change_floor) / 4 + 4 * step_at(format, size);
}
