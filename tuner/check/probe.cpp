#include "tuner/check/probe.hpp"

#include "tuner/op/quantities.hpp"

namespace vectune {

static_assert(most_instructions >=
              Formula::max_operations + Formula::max_arrays + Formula::max_scalars);
static_assert(most_slots >= Formula::max_live_values && most_arrays >= Formula::max_arrays);

Program program_of(const Op& op, Dtype dtype) {
  const Formula& formula = op.formula;
  const Check check = op.check(dtype);
  Program program{.inputs = formula.inputs(),
                  .shape = check.indexing,
                  .working = format_of(check.working),
                  .fast_math = op.precise != nullptr,
                  .exact_zeros = check.is_exact,
                  .any_order = check.any_order};
  const std::vector<int> slots = formula.value_slots();
  const auto byte = [](int value) { return static_cast<unsigned char>(value); };
  for (const Formula::Node& node : formula.nodes) {
    if (node.operation == Operation::min || node.operation == Operation::max)
      program.exact_zeros = false;
    Instruction& step = program.code[program.length];
    step = {node.operation, byte(slots[program.length++])};
    for (const int operand : node.operands) step.from[step.arity++] = byte(slots[operand]);
    if (node.operation == Operation::input) step.from[0] = byte(formula.input_slot(node.index));
    step.number =
        node.operation == Operation::scalar ? timed_scalar(node.index, dtype) : node.number;
  }
  for (const int result : formula.results())
    program.result[program.outputs++] = byte(slots[result]);
  return program;
}

const Operand* scalar_at(const Op& op, int instruction) {
  const Formula::Node& node = op.formula.nodes.at(instruction);
  if (node.operation != Operation::scalar) return nullptr;
  return &op.operands.at(
      index_in(op.operands, op.formula.scalar_names[node.index], &Operand::name));
}

std::vector<std::string> arrays_behind(const Op& op, bool (Operand::*has_role)() const) {
  const bool has_names = !op.formula.array_names.empty();
  return mapped(filtered(has_names ? operands_of(op.formula) : op.operands, has_role),
                &Operand::name);
}

double tolerance_of(const Op& op, const Operand& array, Dtype dtype) {
  return op.check(dtype).tolerance.value_or(facts_of(array.dtype(dtype)).tolerance);
}

Probe probe_of(const Op& op, const Problem& problem, const std::vector<Data>& data) {
  const Dtype dtype = problem.workload.dtype;
  Probe probe{.n = static_cast<long long>(problem.n), .program = program_of(op, dtype)};
  for (const Array& array : op.arrays(problem)) {
    const int index = probe.count++;
    probe.arrays[index] = {.elements = static_cast<long long>(array.elements),
                           .read = array.is_read(),
                           .written = array.is_written(),
                           .format = format_of(array.element),
                           .data = data[index],
                           .tolerance = tolerance_of(op, array, dtype)};
  }
  const auto index_of = [&](const std::string& name) {
    return static_cast<unsigned char>(op.array_index(name));
  };
  const std::vector<std::string> outputs = arrays_behind(op, &Operand::is_written);
  std::ranges::transform(arrays_behind(op, &Operand::is_read), probe.in, index_of);
  std::ranges::transform(outputs, probe.out, index_of);
  probe.program.outputs = static_cast<int>(outputs.size());
  for (int i = 0; i < probe.program.length; ++i) {
    const Operand* scalar = scalar_at(op, i);
    if (scalar == nullptr) continue;
    double& number = probe.program.code[i].number;
    number = scalar->amount.empty()
                 ? scalar->timed_value.value_or(number)
                 : static_cast<double>(Quantities(op.axes, problem).value(scalar->amount));
  }
  return probe;
}

bool tells_accuracy(const Op& op, Dtype dtype) {
  return !op.check(dtype).by_tolerance && !is_integer(dtype) &&
         !contains(op.operands, Operand::Fill::summable, &Operand::fill);
}

}  // namespace vectune
