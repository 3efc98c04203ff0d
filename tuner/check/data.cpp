#include "tuner/check/data.hpp"

#include <array>

#include "tuner/check/probe.hpp"

namespace vectune {
namespace {

#define __device__
#include "templates/probe/reference.cuh"
#undef __device__

constexpr int trial_elements = 64;
constexpr std::size_t range_count = 5;

/// Magnitudes from 2^-7 to 2 with either sign and positive, from 1/2 to 2, from 1/2 to 1, and just
/// above 1.
std::array<Data, range_count> ranges_of(Format format) {
  const int bits = format.fraction_bits;
  const Word fraction = (Word{1} << bits) - 1;
  const auto exponent = [&](int power) {
    return static_cast<Word>(bias_of(format) + power) << bits;
  };
  return {{{sign_bit(format) | Word{7} << bits | fraction, exponent(-7)},
           {Word{7} << bits | fraction, exponent(-7)},
           {Word{1} << bits | fraction, exponent(-1)},
           {fraction, exponent(-1)},
           {fraction >> 5, exponent(0)}}};
}

Data moderate_data(Dtype dtype) {
  if (is_integer(dtype)) return {.keep = greatest_of(dtype) & 255};
  Data data = ranges_of(format_of(dtype))[2];
  data.keep |= sign_bit(format_of(dtype));
  return data;
}

/// Of the dtype, in one of those ranges. The integers of an op that computes in floats are bytes.
Data data_in(std::size_t range, Dtype dtype, Dtype of_workload) {
  if (is_integer(of_workload)) return {.keep = 0xffffffff};
  if (!is_integer(dtype)) return ranges_of(format_of(dtype)).at(range);
  return range == 0 && dtype == Dtype::i8 ? Data{.keep = 255} : moderate_data(dtype);
}

/// Whether element `i` stays finite through so many calls, each on what the last one left. It is
/// taken for a row of its own.
bool stays_finite(const Formula& formula, const Program& program, Dtype dtype, std::size_t range,
                  int i, int calls) {
  std::vector<double> inputs;
  for (const Formula::Array& array : filtered(formula.arrays, &Formula::Array::read)) {
    const Dtype own = array.type.value_or(dtype);
    const auto number = static_cast<unsigned>(inputs.size());
    inputs.push_back(
        number_of(format_of(own), input_at(format_of(own), data_in(range, own, dtype), number, i)));
  }
  std::array<Traced, most_slots> slots{};
  for (int call = 0; call < calls; ++call) {
    run_program(
        program, [&](int k) { return inputs[k]; }, slots.data());
    for (int array = 0, output = 0; array < std::ssize(formula.arrays); ++array) {
      if (!formula.arrays[array].result) continue;
      const Dtype own = formula.arrays[array].type.value_or(dtype);
      const double value = rounded(format_of(is_integer(own) ? Dtype::f64 : own),
                                   slots[program.result[output++]].exact);
      if (!std::isfinite(value)) return false;
      if (formula.arrays[array].read) inputs[formula.input_slot(array)] = value;
    }
  }
  return true;
}

/// Failing that, the range for which they most often stay finite. Infinities and NaN take other
/// paths through some functions.
std::size_t widest_range(const Op& op, Dtype dtype, int calls) {
  if (is_integer(dtype)) return 0;
  Program program = program_of(op, dtype);
  for (Instruction& step : program.code) {
    if (step.operation == Operation::rotate_half)
      step = {Operation::input, step.to, {step.from[0]}};
  }
  std::size_t best = 0;
  int most = -1;
  for (std::size_t range = 0; range < range_count && most < trial_elements; ++range) {
    int finite = 0;
    for (int i = 0; i < trial_elements; ++i)
      finite += stays_finite(op.formula, program, dtype, range, i, calls) ? 1 : 0;
    if (finite > most) best = range;
    most = std::max(most, finite);
  }
  return best;
}

}  // namespace

std::vector<Data> timing_data(const Op& op, Dtype dtype, int calls) {
  std::optional<std::size_t> widest;
  return mapped(filtered(op.operands, &Operand::is_array), [&](const Operand& array) {
    if (array.fill == Operand::Fill::summable) return Data{.telescoping = true};
    if (array.fill == Operand::Fill::moderate) return moderate_data(array.dtype(dtype));
    if (!widest) widest = widest_range(op, dtype, calls);
    return data_in(*widest, array.dtype(dtype), dtype);
  });
}

Data hardest_data(const Op& op, Dtype dtype, Data usual) {
  if (!op.check(dtype).is_exact) return usual;
  return {.keep = ~Word{0} >> (64 - 8 * element_bytes(dtype))};
}

}  // namespace vectune
