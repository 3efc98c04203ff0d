#include "tuner/families/own/plan.hpp"

#include <fmt/format.h>

#include <bit>
#include <limits>

namespace vectune {
namespace {

constexpr std::int64_t most_int = std::numeric_limits<int>::max();
constexpr std::int64_t most_threads = 1024;

// A launch passes bytes, so only how each parameter is passed has to agree. This is C++11, and goes
// before the user's macros.
constexpr std::string_view signature_templates = R"(template <class... T> struct vectune_list {};
template <class T> struct vectune_passed { using type = T; };
template <class T> struct vectune_passed<T*> { using type = void*; };
template <> struct vectune_passed<unsigned> { using type = int; };
template <> struct vectune_passed<long> { using type = long long; };
template <> struct vectune_passed<unsigned long> { using type = long long; };
template <> struct vectune_passed<unsigned long long> { using type = long long; };
template <class... T> vectune_list<typename vectune_passed<T>::type...> vectune_taken(void (*)(T...));
template <class A, class B> struct vectune_same { static constexpr bool vectune_is = false; };
template <class A> struct vectune_same<A, A> { static constexpr bool vectune_is = true; };
)";

std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most,
                    std::string_view what) {
  if (least <= value && value <= most) return value;
  throw bad_input(fmt::format("{} is {}, and must be from {} to {}", what, value, least, most));
}

/// The bits that a scalar is passed as.
std::uint64_t word_of(const Operand& scalar, const Quantities& quantities, Dtype dtype) {
  const std::string type = scalar.cpp_type(dtype);
  const bool is_given = scalar.amount.empty();
  const std::int64_t whole = is_given ? 0 : quantities.value(scalar.amount);
  const double real = is_given ? scalar.timed_value.value_or(0) : static_cast<double>(whole);
  if (type == "double") return std::bit_cast<std::uint64_t>(real);
  if (type == "float") return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  const std::int64_t value = is_given ? static_cast<std::int64_t>(real) : whole;
  return type == "int" ? within(value, -most_int - 1, most_int, "the i32 " + scalar.name) : value;
}

PlannedLaunch planned_launch(const OwnKernel& own, const OwnLaunch& launch, const Config& config,
                             const Op& op, const Problem& problem) {
  const Quantities quantities = own.quantities(config, problem);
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
  for (const Operand& each : own.arguments) {
    each.is_array() ? planned.pass_array(op.array_index(each.name))
                    : planned.pass_word(word_of(each, quantities, problem.workload.dtype));
  }
  return planned;
}

CompileUnit own_unit(const OwnKernel& own, const OwnLaunch& launch, const Config& config,
                     Dtype dtype) {
  const std::string kernel = kernel_name(launch, config, dtype);
  CompileUnit unit = compile_unit(own.source, own.flags, macros_of(own, config, dtype), {kernel});
  std::vector<std::string> types;
  for (const Operand& each : own.arguments)
    types.push_back(each.is_array() ? "void*" : each.cpp_type(dtype));
  unit.source = fmt::format(
      "{0}{1}\n#line 1 \"its "
      "arguments\"\nstatic_assert(vectune_same<decltype(vectune_taken(&{2})), "
      "vectune_list<{3}>>::vectune_is, \"the kernel does not take the arguments ({3})\");\n",
      signature_templates, unit.source, kernel, join(types, ", "));
  return unit;
}

}  // namespace

Plan own_plan(const OwnKernel& own, const OwnLaunch& launch, const Config& config, const Op& op,
              const Problem& problem) {
  Plan plan{Plan::Checking::tolerance, own_unit(own, launch, config, problem.workload.dtype)};
  try {
    plan.launches = {planned_launch(own, launch, config, op, problem)};
  } catch (const Error& error) {
    plan.objection = error.what();
  }
  return plan;
}

}  // namespace vectune
