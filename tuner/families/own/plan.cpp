#include "tuner/families/own/plan.hpp"

#include <fmt/format.h>

#include <limits>

#include "tuner/families/own/unit.hpp"
#include "tuner/op/numbers.hpp"

namespace vectune {
namespace {

constexpr std::int64_t most_int = std::numeric_limits<int>::max();
constexpr std::int64_t most_threads = 1024;

std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most,
                    std::string_view what) {
  if (least <= value && value <= most) return value;
  throw bad_input(fmt::format("{} is {}, and must be from {} to {}", what, value, least, most));
}

/// The bits that a scalar is passed as.
std::uint64_t word_of(const Operand& scalar, const Quantities& quantities, Dtype dtype) {
  const Dtype type = scalar.scalar_dtype(dtype);
  return scalar.amount.empty() ? scalar_bits(type, scalar.timed_value.value_or(0), scalar.name)
                               : scalar_bits(type, quantities.value(scalar.amount), scalar.name);
}

PlannedLaunch planned_launch(const OwnKernel& own, const OwnLaunch& launch, const Config& config,
                             const Op& op, const Problem& problem, int sm_count) {
  const Quantities quantities = own.quantities(config, problem).on_gpu(sm_count);
  const auto dimensions = [&](const std::vector<std::string>& texts, const char* name,
                              const std::array<std::int64_t, 3>& most) {
    PlannedLaunch::Dimensions sizes = {1, 1, 1};
    for (std::size_t i = 0; i < texts.size(); ++i) {
      sizes[i] = static_cast<unsigned>(
          within(quantities.value(texts[i]), 1, most[i], fmt::format("{}.{}", name, "xyz"[i])));
    }
    return sizes;
  };
  PlannedLaunch planned{
      .grid = dimensions(launch.grid, "grid", {most_int, 65535, 65535}),
      .block = dimensions(launch.block, "block", {most_threads, most_threads, 64}),
      .shared_bytes =
          static_cast<unsigned>(within(quantities.value(launch.shared), 0, most_int, "shared"))};
  within(planned.threads(), 1, most_threads, "the number of threads in a block");
  op.arrays(problem);  // Throws for a length that the job gets wrong at this size.
  for (const std::string& name : launch.arguments) {
    const Operand& each = own.argument(name);
    each.is_array() ? planned.pass_array(op.array_index(each.name))
                    : planned.pass_word(word_of(each, quantities, problem.workload.dtype));
  }
  return planned;
}

}  // namespace

Plan own_plan(const OwnKernel& own, const OwnCall& call, const Config& config, const Op& op,
              const Problem& problem, int sm_count) {
  Plan plan{Plan::Checking::tolerance, own_unit(own, call, config, problem.workload.dtype)};
  try {
    plan.launches = mapped(call.launches, [&](const OwnLaunch& launch) {
      return planned_launch(own, launch, config, op, problem, sm_count);
    });
  } catch (const Error& error) {
    plan.objection = error.what();
  }
  return plan;
}

}  // namespace vectune
