#include "tuner/kernel/plan.hpp"

#include <fmt/format.h>

#include "tuner/kernel/code.hpp"
#include "tuner/kernel/own_plan.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

constexpr std::string_view timed_op = "Timed";

std::vector<std::string> family_files(const Op& op) {
  if (op.kind == Op::Kind::sum) return {"sum.cuh"};
  if (op.row_sum.producers != RowSum::Producers::none) return {"producers.cuh"};
  std::vector<std::string> files = {"plain.cuh", "async.cuh", "bulk.cuh", "skewed.cuh"};
  if (op.kind == Op::Kind::sum_rows) files.emplace_back("any_alignment.cuh");
  return files;
}

std::string tag_of(const Step& step) {
  return fmt::format("{}_b{}_v{}_u{}_ld{}_st{}_p{}_{}{}", step.function, step.shape.block,
                     step.vec_bytes, step.unroll, step.load, step.store, step.prefetch_kib,
                     step.dependent, step.shape.waves != 0 ? "_strides" : "");
}

}  // namespace

std::string function_name(const Workload& workload) {
  return op_of(workload).name + '_' + name_of(workload.dtype);
}

std::string device_source(const Templates& templates, const Workload& workload) {
  const Op& op = op_of(workload);
  std::vector<std::string> files = op_files(op, workload.dtype);
  for (const std::string& file : family_files(op)) files.push_back(file);
  return templates.amalgamate(files) + op_struct(op, workload.dtype, timed_op);
}

std::string source_fingerprint(const Templates& templates, const Workload& workload) {
  const Op* op = find_op(workload.op);
  if (op == nullptr) return "";
  if (op->own) return own_fingerprint(*op->own);
  return code_fingerprint(device_source(templates, workload) + templates.text("shape.cuh") +
                          step_struct({}, "") + entry_point("", "", ""));
}

Plan make_plan(const Problem& problem, const Config& config) {
  const Op& op = op_of(problem.workload);
  if (op.own) return own_plan(op, op.own->launch, config, problem);
  const std::vector<Step> steps = steps_of(op, config);
  // Only the default config is raced on rows that it does not suit, as the baseline.
  const bool falls_back = has_ragged_rows(problem) && !takes_any_alignment(op, config);
  std::string prefix = function_name(problem.workload);
  for (const Step& step : steps) prefix += '_' + tag_of(step);

  Plan plan{.main = main_step(op, config)};
  for (const Step& step : steps) {
    const std::string entry = fmt::format("{}_{}", prefix, plan.launches.size());
    const std::string name = entry + "_config";
    plan.definition +=
        step_struct(step, name) +
        entry_point(entry, timed_op, falls_back ? "AtAnyAlignment<" + name + '>' : name);
    plan.launches.push_back({entry, step.shape, step.is_dependent()});
  }
  return plan;
}

CompileUnit standalone_unit(const Templates& templates, const Problem& problem,
                            const Config& config) {
  const Plan plan = make_plan(problem, config);
  if (plan.kind != Plan::Kind::built_in) return plan.unit;
  CompileUnit unit{.source = device_source(templates, problem.workload) + plan.definition};
  for (const PlannedLaunch& launch : plan.launches) unit.kernels.push_back(launch.entry);
  std::swap(unit.kernels.front(), unit.kernels[plan.main]);
  return unit;
}

}  // namespace vectune
