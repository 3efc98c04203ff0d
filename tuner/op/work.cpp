#include "tuner/op/work.hpp"

#include <fmt/format.h>

#include "tuner/core/error.hpp"
#include "tuner/core/size.hpp"

namespace vectune {
namespace {

std::uint64_t rows_elements(const RowSum& how, const Problem& problem) {
  const std::uint64_t group = how.layout == RowSum::Layout::interleaved
                                  ? RowSum::piece_bytes / element_bytes(problem.workload.dtype)
                                  : 1;
  return (problem.n + group - 1) / group * group * how.rows;
}

std::vector<ArrayUse> own_arrays(const OwnKernel& own, const Problem& problem) {
  std::vector<ArrayUse> arrays;
  for (const OwnArgument& each : own.arguments) {
    if (!each.is_array()) continue;
    const std::int64_t elements = evaluate(own, each.amount, {}, problem);
    if (elements < 1 || static_cast<std::uint64_t>(elements) > max_size) {
      throw bad_input(fmt::format("at n = {}, {} has {} elements, and may have from 1 to {}",
                                  problem.n, each.name, elements, format_size(max_size)));
    }
    arrays.push_back({static_cast<std::uint64_t>(elements), each.read, each.written,
                      dtype_of(each, problem.workload.dtype)});
  }
  return arrays;
}

}  // namespace

std::vector<ArrayUse> arrays_of(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  const Dtype dtype = problem.workload.dtype;
  if (op.own) return own_arrays(*op.own, problem);
  if (op.kind == Op::Kind::sum) return {{problem.n, true, false, dtype}, {1, false, true, dtype}};
  if (op.kind == Op::Kind::sum_rows)
    return {{rows_elements(op.row_sum, problem), true, false, dtype},
            {problem.n, false, true, dtype}};
  std::vector<ArrayUse> arrays;
  for (const Formula::Array& array : op.formula.arrays)
    arrays.push_back({problem.n, array.read, array.result.has_value(), dtype});
  return arrays;
}

bool needs_reference(const Op& op) { return op.own && op.own->check.empty(); }

bool needs_workspace(const Op& op) {
  return op.kind == Op::Kind::sum || op.row_sum.producers == RowSum::Producers::store;
}

std::uint64_t workspace_bytes(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  if (!needs_workspace(op)) return 0;
  if (op.kind == Op::Kind::sum) return 32 + sizeof(double) * most_partial_sums;
  return rows_elements(op.row_sum, problem) * element_bytes(problem.workload.dtype);
}

std::uint64_t bytes_moved(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  if (op.own) {
    std::uint64_t bytes = 0;
    for (const ArrayUse& array : arrays_of(problem))
      bytes += array.bytes() * (array.read && array.written ? 2 : 1);
    return bytes;
  }
  const std::uint64_t elements = op.kind == Op::Kind::sum
                                     ? problem.n + 1
                                     : problem.n * (op.formula.inputs() + op.formula.outputs());
  return elements * element_bytes(problem.workload.dtype);
}

std::uint64_t flops(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  return problem.n * (op.kind == Op::Kind::sum ? 1 : op.formula.flops());
}

bool has_ragged_rows(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  return op.kind == Op::Kind::sum_rows && op.row_sum.layout == RowSum::Layout::planar &&
         problem.n * element_bytes(problem.workload.dtype) % 32 != 0;
}

std::uint64_t footprint_bytes(const Problem& problem) {
  std::uint64_t bytes = 0;
  for (const ArrayUse& array : arrays_of(problem)) bytes += array.bytes();
  return bytes;
}

}  // namespace vectune
