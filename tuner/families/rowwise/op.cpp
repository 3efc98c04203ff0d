#include "tuner/families/rowwise/op.hpp"

#include <fmt/format.h>

#include "tuner/families/expressions.hpp"
#include "tuner/families/rowwise/arithmetic.hpp"
#include "tuner/families/rowwise/tiling.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/op/numbers.hpp"
#include "tuner/op/quantities.hpp"

namespace vectune {
namespace {

constexpr std::string_view timed_struct = "Timed";

/// Between them they take every path through `tiling_of`. A change here makes results stale.
std::vector<std::string> specimen_configs(const Anatomy& anatomy) {
  if (!anatomy.reduces)
    return {"default",
            "vec_bytes=32,unroll=3,block=96,load=cs,store=cs,dependent=early,"
            "preload=on,prefetch_kib=500,pad_kib=7"};
  return {"default", "keep=registers,threads=8,block_rows=4,preload=on,load=cs,dependent=wait",
          "keep=shared,vec_bytes=32,threads=96,cluster=2,store=cs,dependent=early"};
}

}  // namespace

void RowOp::require_dtype(Dtype dtype) const {
  if (!is_built_in(dtype)) Op::require_dtype(dtype);
  if (is_integer(dtype)) {
    throw bad_input(
        "with rows or --types an expression computes in floating point. Give such a --dtype, and "
        "name the arrays of integers in --types");
  }
  if (precise && real_of(formula, dtype) != Dtype::f32)
    throw bad_input("--fast-math is for f32 arithmetic, and with these dtypes it is f64");
  require_computable(formula, real_of(formula, dtype));
}

void RowOp::require_shape(const Extents& shape) const {
  if (problem_at({}, shape).n > max_size) {
    throw bad_input(fmt::format("the shape {} is over the limit of {} elements",
                                format_shape(shape), format_size(max_size)));
  }
  for (const int divisor : anatomy.divisors) {
    if (shape.back() % divisor == 0) continue;
    throw bad_input(fmt::format(
        "the expression takes {} columns at a time, which does not divide the width of {}", divisor,
        format_shape(shape)));
  }
}

std::vector<std::string> RowOp::warnings() const {
  std::vector<std::string> all = misread_names(*this);
  const auto takes_minus_one = [&](const Formula::Node& node) {
    return (node.operation == Operation::max || node.operation == Operation::min) &&
           contains(mapped(node.operands, [&](int each) { return formula.nodes[each].number; }),
                    -1);
  };
  if (formula.has_rows && std::ranges::any_of(formula.nodes, takes_minus_one))
    all.emplace_back("max(x, -1) and min(x, -1) compare with -1. For a row's, write amax or amin");
  const std::vector<int> shared = formula.shared_columns();
  for (std::size_t i = 0; i < formula.arrays.size(); ++i) {
    const Formula::Array& array = formula.arrays[i];
    const std::string& own = formula.array_names[i];
    if (array.type == Dtype::i64)
      all.push_back(own + " is computed with as an f64, which is exact only up to 2^53");
    if (!array.result || !is_full(array.subscript) || !anatomy.reduces) continue;
    if (const int columns = shared[*array.result]; columns != 1) {
      all.push_back(fmt::format(
          "{0} spans both axes, and repeats each value along a {1}. For one element each, write "
          "{0}{2}",
          own, columns == 0 ? "row" : "group",
          to_string(Subscript{true,
                              columns == 0 ? Subscript::Columns::none : Subscript::Columns::groups,
                              columns})));
    }
  }
  return all;
}

bool RowOp::learns_from(const Op& other) const {
  const auto* alike = dynamic_cast<const RowOp*>(&other);
  return alike != nullptr && alike->axes == axes && alike->anatomy.reduces == anatomy.reduces;
}

Plan RowOp::plan(const Problem& problem, const Config& config, int) const {
  const Dtype dtype = problem.workload.dtype;
  const std::uint64_t cols = problem.extents().back();
  const std::uint64_t rows = formula.has_rows ? problem.shape.front() : 1;
  const Tiling tiling = tiling_of(*this, dtype, config, fits_width ? cols : 0);
  Tiling compiled = tiling;
  if (!anatomy.reduces) compiled.shared_bytes = 0;  // Every padding runs one kernel.
  const std::string entry =
      fmt::format("rows_{}_{}", tiling.keep, fingerprint(config_struct(compiled, "")));
  Plan plan{.checking = Plan::Checking::rows, .follows_preamble = true};
  plan.unit.source =
      config_struct(compiled, entry + "_config") +
      kernel_text(*this, tiling, "extern \"C\"", entry, timed_struct, entry + "_config");

  const std::uint64_t blocks = blocks_of(tiling, rows, cols);
  if (blocks > INT32_MAX) {
    plan.objection = "it needs more than 2^31 blocks";
    return plan;
  }
  PlannedLaunch& launch = plan.launches.emplace_back(
      PlannedLaunch{.entry = entry,
                    .grid = {static_cast<unsigned>(blocks), 1, 1},
                    .block = {static_cast<unsigned>(tiling.block), 1, 1},
                    .shared_bytes = static_cast<unsigned>(tiling.shared_bytes),
                    .dependent = tiling.dependent != "off"});
  // The op's `Arguments`, word by word.
  for (std::size_t i = 0; i < formula.arrays.size(); ++i) {
    launch.pass_array(i);
    launch.pass_word(operands[i].stride.empty() ? 0
                                                : quantities(problem).value(operands[i].stride));
  }
  launch.pass_word(rows);
  launch.pass_word(cols);
  for (int i = 0; i < formula.scalars; ++i)
    launch.pass_word(scalar_bits(computes_in(dtype), timed_scalar(i, dtype)));
  return plan;
}

std::string RowOp::preamble(Dtype dtype) const {
  return templates.amalgamate(template_files_of(*this, dtype)) +
         op_struct(*this, dtype, timed_struct);
}

std::string RowOp::source_fingerprint(Dtype dtype) const {
  std::string launches;
  for (const std::string& specimen : specimen_configs(anatomy)) {
    for (const std::uint64_t cols : {0, 48, 5120, 50257}) {
      const Tiling tiling = tiling_of(*this, dtype, rules().parse(specimen), cols);
      launches += config_struct(tiling, "") + kernel_text(*this, tiling, "", "", "", "") +
                  std::to_string(blocks_of(tiling, 1001, cols));
    }
  }
  return code_fingerprint(preamble(dtype) + launches);
}

Check RowOp::check(Dtype dtype) const {
  return {.working = real_of(formula, dtype), .by_rows = true};
}

}  // namespace vectune
