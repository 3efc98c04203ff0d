#include "tuner/measure/probing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "tuner/measure/method.hpp"
#include "tuner/op/own_op.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

#define __device__
#include "templates/probe/reference.cuh"
#undef __device__

static_assert(most_instructions >=
              Formula::max_operations + Formula::max_arrays + Formula::max_scalars);
static_assert(most_slots >= Formula::max_live_values && most_arrays >= Formula::max_arrays);

constexpr int trial_elements = 64;

Program::Shape shape_of(const Op& op) {
  if (op.kind == Op::Kind::expression) return Program::Shape::elementwise;
  if (op.kind == Op::Kind::sum) return Program::Shape::total;
  return op.row_sum.layout == RowSum::Layout::planar ? Program::Shape::planar_rows
                                                     : Program::Shape::interleaved_rows;
}

bool is_exact(const Op& op) {
  return op.kind != Op::Kind::sum && !op.row_sum.is_atomic() && !op.fast_math &&
         !op.formula.has_approximations();
}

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

/// Whether element `i` stays finite through so many launches, each on what the last one left.
bool stays_finite(const Formula& formula, const Program& program, Format format, Data data, int i,
                  int launches) {
  std::vector<double> inputs(program.inputs);
  for (int k = 0; k < program.inputs; ++k)
    inputs[k] = value_of(format, input_at(format, data, k, i));
  std::array<Traced, most_slots> slots{};
  for (int launch = 0; launch < launches; ++launch) {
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

/// Gives the probe of a user's kernel the program of its check, and that program's arrays.
void set_check(Probe& probe, const OwnKernel& own, const Problem& problem) {
  const Op check = check_op(own);
  probe.program = program_of({check.key, check_dtype(own, problem.workload.dtype)});
  const Formula& formula = op_of({check.key}).formula;
  unsigned char array = 0;
  for (const OwnArgument& each : own.arguments) {
    const auto named = std::ranges::find(check.arguments, each.name, &Argument::name);
    const Argument use = named != check.arguments.end() ? *named : Argument();
    if (use.input) probe.in[*use.input] = array;
    if (use.output) probe.out[*use.output] = array;
    if (each.is_array()) ++array;
    for (std::size_t i = 0; i < formula.nodes.size(); ++i) {
      const Formula::Node& node = formula.nodes[i];
      if (node.operation != Operation::scalar || use.scalar != node.index) continue;
      probe.program.code[i].number =
          each.amount.empty() ? each.timed_value
                              : static_cast<double>(evaluate(own, each.amount, {}, problem));
    }
  }
}

}  // namespace

Format format_of(Dtype dtype) {
  constexpr std::array fraction_bits = {10, 7, 23, 52, 0};
  return {element_bytes(dtype), fraction_bits[static_cast<int>(dtype)]};
}

double timed_scalar(int index, Dtype dtype) {
  return dtype == Dtype::i32 ? 3 + 2 * index : 0.75 + index / 64.0;
}

Program program_of(const Workload& workload) {
  const Op& op = op_of(workload);
  const Formula& formula = op.formula;
  const bool widens =
      element_bytes(workload.dtype) == 2 && op.row_sum.accumulate == RowSum::Accumulate::f32;
  Program program{.inputs = formula.inputs(),
                  .shape = shape_of(op),
                  .working = format_of(widens ? Dtype::f32 : workload.dtype),
                  .fast_math = op.fast_math,
                  .exact_zeros = is_exact(op),
                  .any_order = op.row_sum.is_atomic()};
  const std::vector<int> slots = formula.value_slots();
  const auto byte = [](int value) { return static_cast<unsigned char>(value); };
  for (const Formula::Node& node : formula.nodes) {
    if (node.operation == Operation::min || node.operation == Operation::max)
      program.exact_zeros = false;
    Instruction& step = program.code[program.length];
    step = {node.operation, byte(slots[program.length++])};
    for (const int operand : node.operands) step.from[step.arity++] = byte(slots[operand]);
    if (node.operation == Operation::input) step.from[0] = byte(formula.input_slot(node.index));
    step.number = node.operation == Operation::scalar ? timed_scalar(node.index, workload.dtype)
                                                      : node.number;
  }
  for (const int result : formula.results())
    program.result[program.outputs++] = byte(slots[result]);
  return program;
}

Data timing_data(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  const Format format = format_of(problem.workload.dtype);
  if (op.own) return own_data(problem.workload.dtype);
  if (op.kind == Op::Kind::sum) return {.telescoping = true};
  if (problem.workload.dtype == Dtype::i32) return {.keep = 0xffffffff};

  const Program program = program_of(problem.workload);
  const int launches = problem.workload.cache == Cache::warm ? launches_per_sample(problem) + 1 : 1;
  Data best{};
  int most = -1;
  for (const Data& data : ranges_of(format)) {
    int finite = 0;
    for (int i = 0; i < trial_elements; ++i)
      finite += stays_finite(op.formula, program, format, data, i, launches) ? 1 : 0;
    if (finite == trial_elements) return data;
    if (finite > most) best = data;
    most = std::max(most, finite);
  }
  return best;
}

Data own_data(Dtype dtype) {
  if (dtype == Dtype::i32) return {.keep = 255};
  Data data = ranges_of(format_of(dtype))[2];
  data.keep |= sign_bit(format_of(dtype));
  return data;
}

Data hardest_data(const Workload& workload, Data usual) {
  if (!is_exact(op_of(workload))) return usual;
  return {.keep = ~Word{0} >> (64 - 8 * element_bytes(workload.dtype))};
}

Probe probe_of(const Problem& problem, Data data) {
  const Dtype dtype = problem.workload.dtype;
  const auto& own = op_of(problem.workload).own;
  std::vector<ArrayUse> uses = arrays_of(problem);
  if (const std::uint64_t bytes = workspace_bytes(problem))
    uses.push_back({.elements = bytes / element_bytes(dtype), .dtype = dtype});
  Probe probe{.n = static_cast<long long>(problem.n)};
  int inputs = 0;
  for (const ArrayUse& use : uses) {
    if (use.read) probe.in[inputs++] = static_cast<unsigned char>(probe.count);
    if (use.written) probe.out[probe.program.outputs++] = static_cast<unsigned char>(probe.count);
    probe.arrays[probe.count++] = {.elements = static_cast<long long>(use.elements),
                                   .read = use.read,
                                   .written = use.written,
                                   .format = format_of(use.dtype),
                                   .data = own ? own_data(use.dtype) : data,
                                   .tolerance = tolerance_of(own ? *own : OwnKernel(), use.dtype)};
  }
  if (!own) probe.program = program_of(problem.workload);
  if (own && !own->check.empty()) set_check(probe, *own, problem);
  return probe;
}

}  // namespace vectune
