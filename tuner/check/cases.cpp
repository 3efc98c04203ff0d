#include "tuner/check/cases.hpp"

#include "tuner/check/data.hpp"
#include "tuner/check/probe.hpp"
#include "tuner/op/pattern.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t short_n = 1003;

CheckCase case_of(const char* name, const Op& op, const Problem& problem,
                  const std::vector<Data>& data, int sm_count) {
  CheckCase made{.name = name, .formula = formula_probe(op, problem), .shape = problem.extents()};
  const std::vector<std::uint64_t> scratch = op.most_scratch(problem, sm_count);
  auto next_scratch = scratch.begin();
  for (const Array& array : op.arrays(problem)) {
    const std::size_t index = made.arrays.size();
    ProbeArray& added =
        made.arrays.emplace_back(probe_array(op, array, problem.workload.dtype, data[index]));
    added.elements = static_cast<long long>(array.role == Operand::Role::scratch ? *next_scratch++
                                                                                 : array.elements);
    added.pattern = pattern_of(op, array, problem);
    made.names.push_back(array.name);
    made.places.push_back(static_cast<int>(index));
    const Contents& contents = array.contents;
    if (contents.file) made.files.push_back({index, array.element, false, contents.file});
    if (contents.expected) made.files.push_back({index, array.element, true, contents.expected});
  }
  return made;
}

/// An odd number of rows, with every kind of hard data unless they are very wide.
CheckCase hard_case(const Op& op, const Problem& problem, const std::vector<Data>& data) {
  const std::uint64_t cols = problem.extents().back();
  const std::uint64_t rows =
      cols > 1 << 22 ? 1 : std::clamp<std::uint64_t>(65536 / cols | 1, 7, 259);
  const Extents shape = op.formula.has_rows ? Extents{rows, cols} : Extents{ragged_n};
  CheckCase made = case_of("hard values", op, problem_at(problem.workload, shape), data, 0);
  // The hardware's approximations are vouched for on usual values only.
  if (!op.precise)
    made.formula.hard_run = static_cast<long long>(op.formula.has_rows ? cols : short_n);
  return made;
}

}  // namespace

std::vector<std::uint64_t> CheckCase::array_bytes() const {
  return mapped(arrays, [](const ProbeArray& array) -> std::uint64_t {
    return array.elements * array.format.bytes;
  });
}

std::vector<CheckCase> check_cases(const Op& op, const Problem& problem, int calls, int sm_count) {
  const Dtype dtype = problem.workload.dtype;
  std::vector<Data> data = timing_data(op, dtype, calls);
  std::vector<CheckCase> cases = {case_of("the timed size", op, problem, data, sm_count)};
  const auto add = [&](const char* name, std::uint64_t n) -> CheckCase& {
    Problem resized{problem.workload, n};
    while (op.is_ragged(resized) && !op.is_ragged(problem)) ++resized.n;
    return cases.emplace_back(case_of(name, op, resized, data, sm_count));
  };
  if (op.check(dtype).by_tolerance) return cases;
  if (op.check(dtype).by_rows) return {cases.front(), hard_case(op, problem, data)};
  add("a ragged tail", ragged_n);
  add("less than a tile", short_n);
  if (op.operands.front().fill == Operand::Fill::summable) return cases;  // It has no other data.

  for (Data& each : data) each = hardest_data(op, dtype, each);
  CheckCase& special = add("special values", ragged_n);
  unsigned char& output = special.formula.out[0];
  if (op.is_pointwise && !special.arrays[0].written && !special.arrays[output].read) {
    special.name = "in place";
    special.places[output] = 0;
    special.arrays[0].written = true;
    output = 0;
  }
  return cases;
}

}  // namespace vectune
