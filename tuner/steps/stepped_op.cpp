#include "tuner/steps/stepped_op.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

namespace vectune {
namespace {

constexpr std::string_view timed_op = "Timed";

std::string tag_of(const Step& step) {
  return fmt::format("{}_b{}_v{}_u{}_ld{}_st{}_p{}_{}{}{}", step.function, step.shape.block,
                     step.vec_bytes, step.unroll, fmt::join(step.loads, "_"), step.store,
                     step.prefetch_kib, step.dependent, step.shape.waves != 0 ? "_strides" : "",
                     step.backward ? "_backward" : "");
}

/// Steps that differ only in how they are launched share it.
std::string timed_source(Step step, const std::string& entry, bool falls_back) {
  step.shape = {.block = step.shape.block, .waves = std::min(step.shape.waves, 1U)};
  const std::string config = entry + "_config";
  std::string body;
  if (step.least_cuda != 0) {
    body = fmt::format(
        "  static_assert(__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= {}, "
        "\"accesses this wide need CUDA {}.{}\");\n",
        step.least_cuda, step.least_cuda / 100, step.least_cuda % 100);
  }
  if (falls_back) {
    body += fmt::format("  if (!is_aligned(v, {})) return by_elements<{}, {}>(v);\n",
                        step.vec_bytes, timed_op, config);
  }
  body += fmt::format("  {}<{}, {}>(v);\n", step.function, timed_op, config);
  return fmt::format("struct {} {{\n{}}};\n", config, declarations(constants_of(step))) +
         entry_point(entry, timed_op, config, body);
}

template <class Real>
void pass_scalars(PlannedLaunch& launch, Dtype dtype) {
  std::array<Real, Formula::max_scalars> scalars{};
  for (std::size_t i = 0; i < scalars.size(); ++i)
    scalars[i] = static_cast<Real>(timed_scalar(i, dtype));
  std::array<std::uint64_t, sizeof scalars / sizeof(std::uint64_t)> words{};
  std::memcpy(words.data(), scalars.data(), sizeof scalars);
  for (const std::uint64_t word : words) launch.pass_word(word);
}

/// A launch with only its argument: the templates' `Arrays`, word by word.
PlannedLaunch with_arrays(const Op& op, const Problem& problem) {
  const Dtype dtype = problem.workload.dtype;
  const std::vector<Operand> arrays = filtered(op.operands, &Operand::is_array);
  PlannedLaunch launch{.is_tiled = true, .span_bytes = problem.n * element_bytes(dtype)};
  for (const auto has_role : {&Operand::is_read, &Operand::is_written}) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if ((arrays[i].*has_role)()) launch.pass_array(i);
    }
    if (launch.words.empty()) launch.pass_word(0);
  }
  launch.pass_word(problem.n);
  op.has_scratch() ? launch.pass_array(arrays.size() - 1) : launch.pass_word(0);
  (is_integer(dtype)                  ? pass_scalars<int>
   : computes_in(dtype) == Dtype::f64 ? pass_scalars<double>
                                      : pass_scalars<float>)(launch, dtype);
  return launch;
}

}  // namespace

Plan SteppedOp::plan(const Problem& problem, const Config& config, int) const {
  const std::vector<Step> all = steps(config);
  // Only the default config is raced on a size that it does not suit, as the baseline.
  const bool falls_back = is_ragged(problem) && view_step(config);
  std::string prefix = function_name(problem.workload.dtype);
  for (const Step& step : all) prefix += '_' + tag_of(step);

  Plan plan{
      .checking = Plan::Checking::bounds, .follows_preamble = true, .main = main_step(config)};
  for (const Step& step : all) {
    PlannedLaunch& launch = plan.launches.emplace_back(with_arrays(*this, problem));
    launch.entry = fmt::format("{}_{}", prefix, plan.launches.size() - 1);
    launch.block[0] = step.shape.block;
    launch.shape = step.shape;
    launch.dependent = step.is_dependent();
    plan.unit.source += timed_source(step, launch.entry, falls_back);
  }
  return plan;
}

std::vector<std::string> SteppedOp::files_before_arithmetic(Dtype dtype) const {
  std::vector<std::string> files = {name_of(dtype) + ".cuh"};
  append(files, arithmetic_files());
  return files;
}

std::string SteppedOp::preamble(Dtype dtype) const {
  std::vector<std::string> files = files_before_arithmetic(dtype);
  append(files, kernel_files());
  return templates.amalgamate(files) + arithmetic(dtype, timed_op);
}

std::string SteppedOp::source_fingerprint(Dtype dtype) const {
  std::string launches;
  for (const std::string& specimen : specimens()) {
    for (const PlannedLaunch& launch :
         plan({{key, dtype}, 1 << 20}, parse_config(specimen), 1).launches) {
      launches += fmt::format("{} {} {} {} {}", shape_member(launch.shape), launch.span_bytes,
                              launch.dependent, launch.words, launch.arrays);
    }
    for (const Step& step : steps(parse_config(specimen)))
      launches += timed_source(step, "", false);
  }
  return code_fingerprint(preamble(dtype) + templates.text("shape.cuh") + launches);
}

}  // namespace vectune
