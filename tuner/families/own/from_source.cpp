// A user's kernel that computes an expression, with no job file to describe it.

#include <fmt/format.h>

#include <utility>

#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/families/own/declared_types.hpp"
#include "tuner/families/own/op.hpp"
#include "tuner/families/user_kernel.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

using Declared = KernelDeclaration::Parameter;

constexpr std::int64_t most_per_thread = 16;

Error too_special(const std::string& why) {
  return bad_input(why + ". Describe it in a job file: see docs/own-kernels.md");
}

std::string chosen_kernel(const UserSource& source, const KernelRequest& request) {
  if (!request.kernel && source.kernels.size() != 1) {
    const std::vector<std::string> names = mapped(source.kernels, &KernelDeclaration::name);
    throw bad_input(request.file.string() +
                    (names.empty()
                         ? " has no __global__ function"
                         : " has several kernels. Name one with --kernel: " + join(names, ", ")));
  }
  std::string kernel = request.kernel ? *request.kernel : source.kernels.front().name;
  require_kernel(source, kernel);
  const KernelDeclaration* declared = find_declaration(source, kernel);
  if (declared == nullptr) throw too_special(kernel + " is overloaded, or written by a macro");
  if (kernel.ends_with('>') || declared->template_parameters.empty()) return kernel;
  const bool is_of_elements =
      declared->template_parameters.size() == 1 &&
      contains(declared->parameters, declared->template_parameters.front(), &Declared::type);
  if (is_of_elements) return kernel + "<dtype>";
  throw bad_input(fmt::format(
      "{0} is a template. Give its arguments, such as --kernel '{0}<dtype, 4>'", kernel));
}

/// Hands out the expression's arguments, each once.
class Matcher {
 public:
  Matcher(const Op& expression, const KernelDeclaration& kernel)
      : left_(expression.signature), kernel_(kernel) {
    by_name_ = std::ranges::all_of(left_, [&](const Operand& each) {
      return contains(kernel.parameters, each.name, &Declared::name);
    });
    marks_inputs_ = std::ranges::count_if(kernel.parameters, &Declared::is_const) ==
                    std::ranges::count(left_, Operand::Role::in, &Operand::role);
  }

  /// Nothing for the count of elements.
  std::optional<Operand> take(const Declared& declared) {
    const auto found = std::ranges::find_if(left_, [&](const Operand& each) {
      if (by_name_) return each.name == declared.name;
      if (!declared.is_pointer) return each.is_scalar() && !is_whole(declared);
      return !each.is_scalar() && (!marks_inputs_ || declared.is_const != each.is_written());
    });
    if (found != left_.end()) {
      const Operand argument = *found;
      if (argument.is_array() && dtype_named(declared.type) && !declared.is_pointer)
        throw bad_input(
            fmt::format("the kernel takes {0} as a scalar: add --scalar {0}", declared.name));
      left_.erase(found);
      return argument;
    }
    if (declared.is_pointer || !is_whole(declared) || std::exchange(has_count_, true)) {
      throw too_special(fmt::format("the expression has nothing for the parameter {} of {}",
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
    const std::optional<Dtype> dtype = dtype_named(declared.type);
    return dtype && is_integer(*dtype);
  }

  std::vector<Operand> left_;
  const KernelDeclaration& kernel_;
  bool by_name_ = false;
  bool marks_inputs_ = false;  // Its const pointers are as many as the arrays that are only read.
  bool has_count_ = false;
};

Operand argument_for(std::optional<Operand> operand, const Op& expression, Dtype dtype) {
  if (!operand) return {.name = "the_count", .amount = "cdiv(n, per_count)"};
  if (operand->is_scalar())
    operand->timed_value =
        timed_scalar(index_in(expression.formula.scalar_names, operand->name), dtype);
  return *operand;
}

std::vector<std::vector<Config>> launches_like(const Config& usual) {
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

}  // namespace

UserKernel user_kernel(const KernelRequest& request, const Op& expression, Dtype dtype) {
  if (!expression.is_pointwise)
    throw too_special(
        "a kernel in a .cu file is compared with an expression of one dtype and axis, not with a "
        "sum or rows");
  OwnKernel own{.call = {request.file.filename().string()},
                .flags = parse_flags(request.flags, "."),
                .cache_folder = request.cache_folder};
  own.call.source = load_own_source(own, request.file);
  own.call.launches = {{chosen_kernel(own.call.source, request),
                        {"block"},
                        {request.grid.value_or("cdiv(n, block * per_thread)")}}};
  add_parameter(own.space, "block", {std::to_string(request.block)});
  if (!request.grid) add_parameter(own.space, "per_thread", {"1"});
  own.quantities(own.space.default_config).require(own.call.launches.front().grid.front());
  add_parameter(own.space, "per_count", {"1"});

  const KernelDeclaration& kernel =
      *find_declaration(own.call.source, own.call.launches.front().kernel);
  Matcher matcher(expression, kernel);
  for (const Declared& declared : kernel.parameters)
    add_argument(own, argument_for(matcher.take(declared), expression, dtype));
  matcher.require_all_taken();
  own.call.launches.front().arguments = mapped(own.arguments, &Operand::name);
  bind_to_source(own, contains(words_in(own.call.launches.front().kernel), "dtype")
                          ? std::vector{dtype}
                          : std::vector<Dtype>());
  for (Operand& array : own.arguments) {
    if (array.is_scalar() || array.type.empty()) continue;
    throw too_special(fmt::format("the kernel takes {} as {}, and the other arrays as another type",
                                  array.name, array.type));
  }
  return {own_op(own, expression.operands, expression.templates), own.declared_dtype,
          launches_like(own.space.default_config)};
}

}  // namespace vectune
