#include "tuner/op/work.hpp"

namespace vectune {
namespace {

std::uint64_t rows_elements(const RowSum& how, const Problem& problem) {
  const std::uint64_t group = how.layout == RowSum::Layout::interleaved
                                  ? RowSum::piece_bytes / element_bytes(problem.workload.dtype)
                                  : 1;
  return (problem.n + group - 1) / group * group * how.rows;
}

}  // namespace

std::vector<ArrayUse> arrays_of(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  if (op.kind == Op::Kind::sum) return {{problem.n, true, false}, {1, false, true}};
  if (op.kind == Op::Kind::sum_rows)
    return {{rows_elements(op.row_sum, problem), true, false}, {problem.n, false, true}};
  std::vector<ArrayUse> arrays;
  for (const Formula::Array& array : op.formula.arrays)
    arrays.push_back({problem.n, array.read, array.result.has_value()});
  return arrays;
}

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

}  // namespace vectune
