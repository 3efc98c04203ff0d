#include "tuner/check/data.hpp"

#include <array>

#include "tuner/check/probe.hpp"

namespace vectune {
namespace {

#define __device__
#include "templates/probe/reference.cuh"
#undef __device__

constexpr int trial_elements = 64;

/// Magnitudes from 2^-7 to 2 with either sign and positive, from 1/2 to 2, from 1/2 to 1, and just
/// above 1.
std::array<Data, 5> ranges_of(Format format) {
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

/// Whether element `i` stays finite through so many calls, each on what the last one left.
bool stays_finite(const Formula& formula, const Program& program, Format format, Data data, int i,
                  int calls) {
  std::vector<double> inputs(program.inputs);
  for (int k = 0; k < program.inputs; ++k)
    inputs[k] = value_of(format, input_at(format, data, k, i));
  std::array<Traced, most_slots> slots{};
  for (int call = 0; call < calls; ++call) {
    run_program(
        program, [&](int k) { return inputs[k]; }, slots.data());
    for (int array = 0, output = 0; array < std::ssize(formula.arrays); ++array) {
      if (!formula.arrays[array].result) continue;
      const double value = rounded(format, slots[program.result[output++]].exact);
      if (!std::isfinite(value)) return false;
      if (formula.arrays[array].read) inputs[formula.input_slot(array)] = value;
    }
  }
  return true;
}

/// Failing that, the range for which they most often stay finite. Infinities and NaN take other
/// paths through some functions.
Data widest_data(const Op& op, Dtype dtype, int calls) {
  if (is_integer(dtype)) return {.keep = 0xffffffff};
  const Format format = format_of(dtype);
  const Program program = program_of(op, dtype);
  Data best{};
  int most = -1;
  for (const Data& data : ranges_of(format)) {
    int finite = 0;
    for (int i = 0; i < trial_elements; ++i)
      finite += stays_finite(op.formula, program, format, data, i, calls) ? 1 : 0;
    if (finite == trial_elements) return data;
    if (finite > most) best = data;
    most = std::max(most, finite);
  }
  return best;
}

Data moderate_data(Dtype dtype) {
  if (is_integer(dtype)) return {.keep = greatest_of(dtype) & 255};
  Data data = ranges_of(format_of(dtype))[2];
  data.keep |= sign_bit(format_of(dtype));
  return data;
}

}  // namespace

std::vector<Data> timing_data(const Op& op, Dtype dtype, int calls) {
  std::optional<Data> widest;
  return mapped(filtered(op.operands, &Operand::is_array), [&](const Operand& array) {
    if (array.fill == Operand::Fill::summable) return Data{.telescoping = true};
    if (array.fill == Operand::Fill::moderate) return moderate_data(array.dtype(dtype));
    if (!widest) widest = widest_data(op, dtype, calls);
    return *widest;
  });
}

Data hardest_data(const Op& op, Dtype dtype, Data usual) {
  if (!op.check(dtype).is_exact) return usual;
  return {.keep = ~Word{0} >> (64 - 8 * element_bytes(dtype))};
}

}  // namespace vectune
