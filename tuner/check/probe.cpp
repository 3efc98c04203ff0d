#include "tuner/check/probe.hpp"

#include "tuner/op/quantities.hpp"

namespace vectune {

static_assert(most_instructions >=
              Formula::max_operations + Formula::max_arrays + Formula::max_scalars);
static_assert(most_slots >= Formula::max_live_values && most_arrays >= Formula::max_arrays);

namespace {

/// What C++ computes the formula's integer arrays in.
Dtype common_integer(const Op& op, Dtype dtype) {
  Dtype common = Dtype::i32;
  for (const Operand& each : op.operands) {
    const Dtype own = each.is_array() ? each.dtype(dtype) : each.scalar_dtype(dtype);
    const bool is_named =
        contains(op.formula.array_names, each.name) || contains(op.formula.scalar_names, each.name);
    const auto rank = [](Dtype type) {
      return std::pair(element_bytes(type), facts_of(type).is_unsigned);
    };
    if (is_named && is_integer(own) && rank(own) > rank(common)) common = own;
  }
  return common;
}

double as_passed(const Operand& scalar, Dtype dtype, double value) {
  const Dtype type = scalar.scalar_dtype(dtype);
  return is_integer(type) ? value : rounded(format_of(type), value);
}

}  // namespace

Program program_of(const Op& op, Dtype dtype) {
  const Formula& formula = op.formula;
  const Check check = op.check(dtype);
  Program program{
      .inputs = formula.inputs(),
      .shape = check.indexing,
      .working = format_of(is_integer(check.working) ? common_integer(op, dtype) : check.working),
      .fast_math = op.precise != nullptr,
      .exact_zeros = check.is_exact,
      .any_order = check.any_order,
      .has_loose_division = formula.has_rows && check.working == Dtype::f32};
  const std::vector<int> slots = formula.value_slots();
  const auto byte = [](int value) { return static_cast<unsigned char>(value); };
  for (const Formula::Node& node : formula.nodes) {
    if (node.operation == Operation::min || node.operation == Operation::max)
      program.exact_zeros = false;
    Instruction& step = program.code[program.length];
    step = {node.operation, byte(slots[program.length++])};
    for (const int operand : node.operands) step.from[step.arity++] = byte(slots[operand]);
    if (node.operation == Operation::input) step.from[0] = byte(formula.input_slot(node.index));
    const Operand* scalar = scalar_at(op, program.length - 1);
    step.number = scalar == nullptr
                      ? node.number
                      : as_passed(*scalar, dtype,
                                  scalar->timed_value.value_or(timed_scalar(node.index, dtype)));
    if (is_along_row(node.operation)) step.number = node.index;
    if (node.operation == Operation::rotate_half)
      step.from[0] = byte(formula.input_slot(formula.nodes[node.operands.front()].index));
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

ProbeArray probe_array(const Op& op, const Operand& array, Dtype dtype, Data data) {
  const Dtype element = array.dtype(dtype);
  // A tolerance for rounding must not let an index beside the floats be wrong.
  const bool is_exact =
      is_integer(element) && std::ranges::any_of(op.operands, [&](const Operand& each) {
        return each.is_written() && !is_integer(each.dtype(dtype));
      });
  return {
      .read = array.is_read(),
      .written = array.is_written(),
      .number = static_cast<unsigned char>(op.array_index(array.name)),
      .format = format_of(element),
      .data = data,
      .subscript = op.formula.has_rows ? op.formula.arrays.at(op.array_index(array.name)).subscript
                                       : Subscript(),
      .tolerance = is_exact ? 0 : op.check(dtype).tolerance.value_or(facts_of(element).tolerance),
      .floor = array.contents.floor};
}

Probe formula_probe(const Op& op, const Problem& problem) {
  const Dtype dtype = problem.workload.dtype;
  Probe probe{.n = static_cast<long long>(problem.n),
              .program = program_of(op, dtype),
              .cols = static_cast<long long>(problem.extents().back())};
  if (op.formula.nodes.empty()) return probe;
  const auto index_of = [&](const std::string& name) {
    return static_cast<unsigned char>(op.array_index(name));
  };
  const std::vector<std::string> outputs = arrays_behind(op, &Operand::is_written);
  std::ranges::transform(arrays_behind(op, &Operand::is_read), probe.in, index_of);
  std::ranges::transform(outputs, probe.out, index_of);
  probe.program.outputs = static_cast<int>(outputs.size());
  for (int i = 0; i < probe.program.length; ++i) {
    const Operand* scalar = scalar_at(op, i);
    if (scalar == nullptr || scalar->amount.empty()) continue;
    const auto value = static_cast<double>(op.quantities(problem).value(scalar->amount));
    probe.program.code[i].number = as_passed(*scalar, dtype, value);
  }
  return probe;
}

std::vector<std::string> probe_sources(const Op& op, Dtype dtype, bool by_tolerance) {
  std::uint64_t used = 0;
  for (const Formula::Node& node : op.formula.nodes) {
    const int bit = static_cast<int>(node.operation) - static_cast<int>(first_approximate);
    if (bit >= 0) used |= std::uint64_t{1} << bit;
  }
  const std::string functions = "#define VECTUNE_USED " + std::to_string(used) + "ull\n";
  const Check check = op.check(dtype);
  std::vector<std::string> files;
  if (!check.by_tolerance) files.emplace_back(check.by_rows ? "probe_rows.cuh" : "probe.cuh");
  if (by_tolerance) files.emplace_back("probe_own.cuh");
  std::vector<std::string> sources = {functions + op.templates.amalgamate(files)};
  if (check.by_rows) sources.push_back(functions + op.templates.amalgamate({"trace_rows.cuh"}));
  return sources;
}

bool tells_accuracy(const Op& op, Dtype dtype) {
  return !op.check(dtype).by_tolerance && !is_integer(dtype) &&
         !contains(op.operands, Operand::Fill::summable, &Operand::fill);
}

}  // namespace vectune
