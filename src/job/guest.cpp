#include "src/job/guest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "src/job/own_rules.hpp"
#include "tuner/core/text.hpp"
#include "tuner/measure/probing.hpp"

namespace vectune {
namespace {

using Declared = KernelDeclaration::Parameter;

constexpr std::int64_t most_per_thread = 16;

Error needs_job(const std::string& why) {
  return bad_input(why + ". Describe it in a job file: see docs/own-kernels.md");
}

std::string chosen_kernel(const UserSource& source, const GuestRequest& request) {
  if (!request.kernel && source.kernels.size() != 1) {
    std::vector<std::string> names;
    for (const KernelDeclaration& each : source.kernels) names.push_back(each.name);
    throw bad_input(request.file.string() +
                    (names.empty()
                         ? " has no __global__ function"
                         : " has several kernels. Name one with --kernel: " + join(names, ", ")));
  }
  std::string kernel = request.kernel ? *request.kernel : source.kernels.front().name;
  require_kernel(source, kernel);
  const KernelDeclaration* declared = find_declaration(source, kernel);
  if (declared == nullptr) throw needs_job(kernel + " is overloaded, or written by a macro");
  if (kernel.ends_with('>') || declared->template_parameters.empty()) return kernel;
  const bool is_of_elements =
      declared->template_parameters.size() == 1 &&
      std::ranges::count(declared->parameters, declared->template_parameters.front(),
                         &Declared::type) > 0;
  if (is_of_elements) return kernel + "<dtype>";
  throw bad_input(fmt::format(
      "{0} is a template. Give its arguments, such as --kernel '{0}<dtype, 4>'", kernel));
}

/// Hands out the expression's arguments, each once.
class Matcher {
 public:
  Matcher(const Op& expression, const KernelDeclaration& kernel)
      : left_(expression.arguments), kernel_(kernel) {
    by_name_ = std::ranges::all_of(left_, [&](const Argument& each) {
      return std::ranges::count(kernel.parameters, each.name, &Declared::name) > 0;
    });
    marks_inputs_ = std::ranges::count_if(kernel.parameters, &Declared::is_const) ==
                    std::ranges::count_if(
                        left_, [](const Argument& each) { return each.input && !each.output; });
  }

  /// Nothing for the count of elements.
  std::optional<Argument> take(const Declared& declared) {
    const auto found = std::ranges::find_if(left_, [&](const Argument& each) {
      if (by_name_) return each.name == declared.name;
      if (!declared.is_pointer) return each.scalar && !is_whole(declared);
      return !each.scalar && (!marks_inputs_ || declared.is_const != each.output.has_value());
    });
    if (found != left_.end()) {
      const Argument argument = *found;
      if (!argument.scalar && !scalar_type_named(declared.type).empty() && !declared.is_pointer)
        throw bad_input(
            fmt::format("the kernel takes {0} as a scalar: add --scalar {0}", declared.name));
      left_.erase(found);
      return argument;
    }
    if (declared.is_pointer || !is_whole(declared) || std::exchange(has_count_, true)) {
      throw needs_job(fmt::format("the expression has nothing for the parameter {} of {}",
                                  declared.name, kernel_.name));
    }
    return std::nullopt;
  }

  void require_all_taken() const {
    if (left_.empty()) return;
    throw bad_input(fmt::format("{} has no parameter for the expression's {}", kernel_.name,
                                left_.front().name));
  }

 private:
  static bool is_whole(const Declared& declared) {
    return scalar_type_named(declared.type).starts_with('i');
  }

  std::vector<Argument> left_;
  const KernelDeclaration& kernel_;
  bool by_name_ = false;
  bool marks_inputs_ = false;  // Its const pointers are as many as the arrays that are only read.
  bool has_count_ = false;
};

OwnArgument own_argument(const std::optional<Argument>& argument, Dtype dtype) {
  if (!argument) return {.name = "the_count", .amount = "cdiv(n, per_count)"};
  if (argument->scalar)
    return {.name = argument->name, .timed_value = timed_scalar(*argument->scalar, dtype)};
  return {.name = argument->name,
          .read = argument->input.has_value(),
          .written = argument->output.has_value(),
          .amount = "n"};
}

}  // namespace

Op guest_op(const GuestRequest& request, const Op& expression, Dtype dtype) {
  if (expression.kind != Op::Kind::expression)
    throw needs_job("a kernel in a .cu file is compared with an expression, not with a sum");
  OwnKernel own{.file = request.file.filename().string(), .flags = parse_flags(request.flags, ".")};
  own.source = load_source(request.file, own.flags);
  own.launch = {chosen_kernel(own.source, request),
                {"block"},
                {request.grid.value_or("cdiv(n, block * per_thread)")}};
  add_parameter(own.space, "block", {std::to_string(request.block)});
  if (!request.grid) add_parameter(own.space, "per_thread", {"1"});
  require_quantity(own, own.launch.grid.front(), own.space.default_config);
  add_parameter(own.space, "per_count", {"1"});

  const KernelDeclaration& kernel = *find_declaration(own.source, own.launch.kernel);
  Matcher matcher(expression, kernel);
  for (const Declared& declared : kernel.parameters)
    add_argument(own, own_argument(matcher.take(declared), dtype));
  matcher.require_all_taken();
  match_declaration(own);
  Op op = own_op(own);
  op.arguments = expression.arguments;
  return op;
}

std::vector<std::vector<Config>> guest_launches(const Op& guest) {
  const Config& usual = guest.own->space.default_config;
  const bool has_grid = usual.find("per_thread") == nullptr;
  std::vector<std::vector<Config>> groups;
  for (std::int64_t per_count = most_per_thread; per_count > 0; per_count /= 2) {
    std::vector<Config>& group = groups.emplace_back();
    for (std::int64_t per_thread = has_grid ? per_count : most_per_thread; per_thread >= per_count;
         per_thread /= 2) {
      for (Setting& setting : group.emplace_back(usual).settings) {
        if (setting.name != "block")
          setting.value = setting.name == "per_count" ? per_count : per_thread;
      }
    }
  }
  return groups;
}

}  // namespace vectune
