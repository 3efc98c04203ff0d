#include "tuner/kernel/own_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "tuner/core/text.hpp"
#include "tuner/op/work.hpp"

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
std::uint64_t word_of(const OwnKernel& own, const OwnArgument& scalar, const Config& config,
                      const Problem& problem) {
  const std::string type = c_type(scalar, problem.workload.dtype);
  const bool is_given = scalar.amount.empty();
  const std::int64_t whole = is_given ? 0 : evaluate(own, scalar.amount, config, problem);
  const double real = is_given ? scalar.timed_value : static_cast<double>(whole);
  if (type == "double") return std::bit_cast<std::uint64_t>(real);
  if (type == "float") return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  const std::int64_t value = is_given ? static_cast<std::int64_t>(real) : whole;
  return type == "int" ? within(value, -most_int - 1, most_int, "the i32 " + scalar.name) : value;
}

int array_behind(const Argument& argument, const std::vector<ArrayUse>& arrays) {
  int left = argument.input.value_or(argument.output.value_or(0));
  for (int i = 0;; ++i) {
    if ((argument.input ? arrays.at(i).read : arrays.at(i).written) && left-- == 0) return i;
  }
}

FixedLaunch fixed_launch(const Op& op, const OwnLaunch& launch, const Config& config,
                         const Problem& problem) {
  const OwnKernel& own = *op.own;
  const auto dimensions = [&](const std::vector<std::string>& quantities, const char* name,
                              const std::array<std::int64_t, 3>& most) {
    std::array<unsigned, 3> sizes = {1, 1, 1};
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      sizes[i] = static_cast<unsigned>(within(evaluate(own, quantities[i], config, problem), 1,
                                              most[i], fmt::format("{}.{}", name, "xyz"[i])));
    }
    return sizes;
  };
  FixedLaunch fixed{.grid = dimensions(launch.grid, "grid", {most_int, 65535, 65535}),
                    .block = dimensions(launch.block, "block", {most_threads, most_threads, 64}),
                    .shared_bytes = static_cast<unsigned>(within(
                        evaluate(own, launch.shared, config, problem), 0, most_int, "shared"))};
  within(fixed.threads(), 1, most_threads, "the number of threads in a block");
  for (const OwnArgument& each : own.arguments) {
    fixed.words.push_back(each.is_array() ? 0 : word_of(own, each, config, problem));
    fixed.arrays.push_back(
        each.is_array() ? array_behind(*std::ranges::find(op.arguments, each.name, &Argument::name),
                                       arrays_of(problem))
                        : -1);
  }
  return fixed;
}

std::string text_of(const OwnLaunch& launch) {
  return fmt::format("{};{};{};{}", launch.kernel, join(launch.block, ","), join(launch.grid, ","),
                     launch.shared);
}

}  // namespace

CompileUnit own_unit(const OwnKernel& own, const OwnLaunch& launch, const Config& config,
                     Dtype dtype) {
  const std::string kernel = kernel_name(launch, config, dtype);
  CompileUnit unit = compile_unit(own.source, own.flags, macros_of(own, config, dtype), {kernel});
  std::vector<std::string> types;
  for (const OwnArgument& each : own.arguments)
    types.push_back(each.is_array() ? "void*" : c_type(each, dtype));
  unit.source = fmt::format(
      "{0}{1}\n#line 1 \"its "
      "arguments\"\nstatic_assert(vectune_same<decltype(vectune_taken(&{2})), "
      "vectune_list<{3}>>::vectune_is, \"the kernel does not take the arguments ({3})\");\n",
      signature_templates, unit.source, kernel, join(types, ", "));
  return unit;
}

Plan own_plan(const Op& op, const OwnLaunch& launch, const Config& config, const Problem& problem) {
  Plan plan{.kind = Plan::Kind::own,
            .unit = own_unit(*op.own, launch, config, problem.workload.dtype)};
  try {
    plan.fixed = fixed_launch(op, launch, config, problem);
  } catch (const Error& error) {
    plan.objection = error.what();
  }
  return plan;
}

std::optional<Plan> reference_plan(const Problem& problem) {
  const Op& op = op_of(problem.workload);
  if (!needs_reference(op)) return std::nullopt;
  const OwnKernel& own = *op.own;
  Plan plan = own_plan(op, own.reference_kernel.value_or(own.launch),
                       own.reference_config.value_or(own.space.default_config), problem);
  plan.kind = Plan::Kind::reference;
  return plan;
}

std::string own_fingerprint(const OwnKernel& own) {
  std::vector<std::string> parts = own.flags.options;
  for (const auto& [name, value] : own.flags.macros)
    parts.push_back(fmt::format("{}={}", name, value));
  for (const OwnArgument& each : own.arguments) {
    parts.push_back(fmt::format("{};{};{};{};{};{}", each.name, each.read, each.written, each.type,
                                each.amount, each.timed_value));
  }
  for (const Parameter& parameter : own.space.parameters) parts.push_back(parameter.name);
  parts.insert(parts.end(), {own.source.fingerprint, text_of(own.launch), own.check,
                             text_of(own.reference_kernel.value_or(OwnLaunch())),
                             to_string(own.reference_config.value_or(Config())),
                             fmt::format("{}", own.tolerance.value_or(-1))});
  std::string text = join(parts, "\n");
  std::erase(text, ' ');
  return fingerprint(text);
}

}  // namespace vectune
