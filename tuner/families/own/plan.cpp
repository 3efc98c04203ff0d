#include "tuner/families/own/plan.hpp"

#include <fmt/format.h>

#include <limits>

#include "tuner/families/own/unit.hpp"
#include "tuner/lang/size.hpp"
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

PlannedLaunch planned_launch(const OwnKernel& own, const OwnLaunch& launch,
                             const Quantities& quantities, const Op& op, Dtype dtype) {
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
          static_cast<unsigned>(within(quantities.value(launch.shared), 0, most_int, "shared")),
      .cooperative = launch.cooperative};
  within(planned.threads(), 1, most_threads, "the number of threads in a block");
  for (const std::string& name : launch.arguments) {
    const Operand& each = own.argument(name);
    each.is_array() && !is_null(each)
        ? planned.pass_array(op.array_index(name))
        : planned.pass_word(each.is_scalar() ? word_of(each, quantities, dtype) : 0);
  }
  return planned;
}

}  // namespace

Plan own_launches(const OwnKernel& own, const OwnCall& call, const Config& config, const Op& op,
                  const Problem& problem, int sm_count) {
  const Dtype dtype = problem.workload.dtype;
  const Quantities quantities = own.quantities(config, problem).on_gpu(sm_count);
  Plan plan{Plan::Checking::tolerance};
  try {
    plan.launches = mapped(call.launches, [&](const OwnLaunch& launch) {
      return planned_launch(own, launch, quantities, op, dtype);
    });
    for (const Array& array : op.arrays(problem)) {
      if (!is_scratch(array)) continue;
      const bool is_used = call.passes(array.name);
      const std::uint64_t elements = plan.scratch_elements.emplace_back(
          is_used
              ? within(quantities.value(array.amount), 1, max_size, "the length of " + array.name)
              : 1);
      if (is_used && own.zeroed.contains(array.name)) {
        plan.launches.front().zeroed.emplace_back(op.array_index(array.name),
                                                  elements * element_bytes(array.element));
      }
    }
  } catch (const Error& error) {
    return {.checking = plan.checking, .objection = error.what()};
  }
  // The launch with the most threads does most of the work, as a rule.
  const auto threads = [](const PlannedLaunch& launch) {
    return 1.0 * launch.threads() * launch.grid[0] * launch.grid[1] * launch.grid[2];
  };
  plan.main = std::ranges::max_element(plan.launches, {}, threads) - plan.launches.begin();
  return plan;
}

Plan own_plan(const OwnKernel& own, const OwnCall& call, const Config& config, const Op& op,
              const Problem& problem, int sm_count) {
  Plan plan = own_launches(own, call, config, op, problem, sm_count);
  plan.unit = own_unit(own, call, config, problem.workload.dtype);
  if (!plan.objection.empty()) return plan;
  const std::vector<Array> arrays = op.arrays(problem);
  for (const std::string& name : constants_of(own, call)) {
    const std::size_t array = op.array_index(name);
    plan.symbols.push_back(
        {variable_name(own, name, problem.workload.dtype), array, arrays.at(array).bytes()});
  }
  return plan;
}

}  // namespace vectune
