#include "tuner/families/own/argument_types.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tuner/families/own/macros.hpp"

namespace vectune {
namespace {

using Uses = std::vector<ArgumentUse>;

const Uses& uses_of(const ArgumentUses& uses, const Operand& argument) {
  static const Uses none;
  const auto found = uses.find(argument.name);
  return found == uses.end() ? none : found->second;
}

std::optional<Dtype> taken_as(const ArgumentUse& use) { return dtype_named(use.parameter.type); }

Uses known(const Uses& uses) {
  return filtered(uses, [](const ArgumentUse& use) { return taken_as(use).has_value(); });
}

bool is_plain_array(const Operand& argument) {
  return argument.is_array() && !argument.is_symbol && !is_null(argument);
}

void require_kind(const Operand& argument, const ArgumentUse& use) {
  const DeclaredParameter& declared = use.parameter;
  const std::string name = declared.name.empty() ? declared.type : declared.name;
  // In the text, a name that is not known may stand for a pointer.
  const bool is_scalar = !declared.is_pointer && (use.is_from_compiler || taken_as(use));
  if (is_scalar && !taken_as(use)) {
    throw bad_input(fmt::format(
        "{} takes {} as a {}, and a job can only pass pointers and numbers. Tune a kernel that "
        "takes the members and calls its code",
        use.kernel, argument.name, declared.type));
  }
  if (argument.is_array() ? is_scalar : declared.is_pointer) {
    throw bad_input(fmt::format("{} is {}, but in its place the kernel takes the {} {}",
                                argument.name, argument.is_array() ? "an array" : "a scalar",
                                declared.is_pointer ? "pointer" : "scalar", name));
  }
  if (declared.type.ends_with('*') && !is_null(argument))
    throw bad_input(fmt::format("{} takes {} as an array of pointers, which a job cannot fill",
                                use.kernel, argument.name));
}

Error other_type(const Operand& array, const ArgumentUse& use, Dtype given) {
  return bad_input(fmt::format("{} takes {} as {}, not as {}. Change the {}", use.kernel,
                               array.name, name_of(*taken_as(use)), name_of(given),
                               array.type.empty() ? "dtype" : "argument's type"));
}

bool packs_floats(Dtype taken, Dtype given) {
  return !is_integer(given) && (facts_of(taken).is_unsigned || taken == Dtype::i16) &&
         element_bytes(taken) >= element_bytes(given);
}

/// Such a job may be from when an array with no type always had the dtype.
bool is_plain_job(const OwnKernel& own) {
  return own.axes == OwnKernel().axes && own.call.launches.size() == 1 &&
         std::ranges::none_of(own.arguments, [](const Operand& each) {
           return each.contents.is_given() || each.contents.expected || each.is_symbol ||
                  is_scratch(each);
         });
}

/// Kernels pass numbers as the bits of an integer of their size, and anything as bytes.
void require_carrier(OwnKernel& own, const Operand& array, const ArgumentUse& use) {
  const Dtype taken = *taken_as(use);
  const Dtype given = array.dtype(use.dtype);
  const bool is_bits = is_integer(taken) && (taken != Dtype::i32 || is_integer(given));
  if (packs_floats(taken, given)) return;
  if (taken == given || (is_bits && element_bytes(taken) == element_bytes(given))) return;
  if (element_bytes(taken) > 1) throw other_type(array, use, given);
  add_once(own.notes, fmt::format("{} takes {} as bytes, and the job has it as {}: its length "
                                  "counts those. For an array of bytes, "
                                  "give it type = \"{}\"",
                                  use.kernel, array.name, name_of(given), name_of(taken)));
}

void settle_array(OwnKernel& own, Operand& array, const Uses& uses, bool dtype_is_used) {
  if (uses.empty()) return;
  const Dtype first = *taken_as(uses.front());
  const bool is_fixed =
      std::ranges::all_of(uses, [&](const ArgumentUse& use) { return taken_as(use) == first; });
  const bool has_dtype = std::ranges::all_of(uses, [&](const ArgumentUse& use) {
    return first == use.dtype || (is_integer(first) && is_integer(use.dtype) &&
                                  element_bytes(first) == element_bytes(use.dtype));
  });
  const bool is_other = array.type.empty() && dtype_is_used && is_fixed && !has_dtype;
  if (is_other && is_plain_job(own) && packs_floats(first, uses.front().dtype)) {
    add_once(
        own.notes,
        fmt::format("{0} takes {1} as {2}. With no type, it holds the bits of {3} numbers. Give it "
                    "type = \"{3}\" if so, or else type = \"{2}\"",
                    uses.front().kernel, array.name, name_of(first), name_of(uses.front().dtype)));
  } else if (is_other) {
    array.type = name_of(first);
    // The caller's int64_t and size_t are these, and a pointer to one is none to a long long.
    const ArgumentUse& use = uses.front();
    if (use.is_from_compiler && is_among(split(use.parameter.type, ' ').back(), "long char"))
      array.spelling = use.parameter.type;
  }
  for (const ArgumentUse& use : uses) require_carrier(own, array, use);
}

void settle_scalar(Operand& scalar, const Uses& uses) {
  const double value = scalar.timed_value.value_or(0);
  const auto computes_in_it = [&](const ArgumentUse& use) {
    return scalar.amount.empty() && taken_as(use) == computes_in(use.dtype);
  };
  const auto is_like_first = [&](const ArgumentUse& use) {
    return taken_as(use) == taken_as(uses.front());
  };
  const bool follows_dtype = scalar.type.empty() && !std::ranges::all_of(uses, is_like_first) &&
                             std::ranges::all_of(uses, computes_in_it);
  for (const ArgumentUse& use : follows_dtype ? Uses() : uses) {
    const Dtype taken = *taken_as(use);
    const bool wraps = value < 0 && facts_of(taken).is_unsigned && element_bytes(taken) >= 4;
    if (scalar.type.empty())
      scalar.type = wraps ? fmt::format("i{}", 8 * element_bytes(taken)) : name_of(taken);
    const Dtype given = parse_dtype(scalar.type);
    if (given == taken ||
        (is_integer(given) && is_integer(taken) && element_bytes(given) == element_bytes(taken)))
      continue;
    throw bad_input(fmt::format(
        "{} is an {}, but {} takes it as {}{}", scalar.name, scalar.type, use.kernel,
        use.parameter.type, use.dtype == uses.front().dtype ? "" : ". Name one dtype at a time"));
  }
  if (!scalar.type.empty() && is_integer(parse_dtype(scalar.type)) && value != std::trunc(value))
    throw bad_input(fmt::format("the {} {} cannot be {}", scalar.type, scalar.name, value));
}

}  // namespace

void add_uses(ArgumentUses& uses, const OwnKernel& own, const OwnCall& call,
              const DeclaredTypes& declared, Dtype dtype) {
  for (std::size_t i = 0; i < call.launches.size(); ++i) {
    const OwnLaunch& launch = call.launches[i];
    const auto& parameters = declared.launches[i];
    if (!parameters) continue;
    if (parameters->size() != launch.arguments.size()) {
      throw bad_input(fmt::format("{} takes {} arguments, and the job has {}", launch.kernel,
                                  parameters->size(), launch.arguments.size()));
    }
    for (std::size_t k = 0; k < parameters->size(); ++k) {
      const std::string& name = launch.arguments[k];
      require_kind(own.argument(name),
                   uses[name].emplace_back(ArgumentUse{launch.kernel, dtype, (*parameters)[k],
                                                       declared.is_from_compiler}));
    }
  }
}

void find_dtype(OwnKernel& own, const ArgumentUses& uses) {
  std::vector<Dtype> declared;
  std::vector<Dtype> suggested;
  bool has_untyped = false;
  for (const Operand& array : filtered(own.arguments, is_plain_array)) {
    if (!array.type.empty()) continue;
    has_untyped = true;
    for (const ArgumentUse& use : uses_of(uses, array)) {
      const auto dtype = dtype_suggested_by(use.parameter.type);
      if (dtype &&
          !(takes_dtype(own) && (dtype == use.dtype || !is_built_in(*dtype) || !taken_as(use))))
        (taken_as(use) ? declared : suggested).push_back(*dtype);
    }
  }
  // Whole numbers beside floating-point ones are indices or masks.
  const auto rank = [](Dtype dtype) { return int{is_integer(dtype)} + int{!is_built_in(dtype)}; };
  append(suggested, filtered(declared, is_integer));
  if (!declared.empty()) own.usual_dtype = std::ranges::min(declared, {}, rank);
  if (!suggested.empty() && (!own.usual_dtype || is_integer(*own.usual_dtype)))
    own.usual_dtype = std::ranges::min(suggested, {}, rank);
  if (own.usual_dtype && is_built_in(*own.usual_dtype) && contains(declared, *own.usual_dtype))
    own.declared_dtype = own.usual_dtype;
  if (!own.usual_dtype && takes_dtype(own)) own.usual_dtype = Dtype::f16;
  if (!own.usual_dtype && !has_untyped)
    own.usual_dtype = std::ranges::find_if(own.arguments, &Operand::is_written)->dtype(Dtype::f16);
}

void settle_types(OwnKernel& own, const ArgumentUses& uses) {
  const bool dtype_is_used =
      takes_dtype(own) ||
      std::ranges::any_of(filtered(own.arguments, is_plain_array), [&](const Operand& array) {
        const Uses& all = uses_of(uses, array);
        return !all.empty() && std::ranges::all_of(all, [&](const ArgumentUse& use) {
          return (array.type.empty() ? dtype_suggested_by(use.parameter.type)
                                     : array.dtype(use.dtype)) == use.dtype;
        });
      });
  for (Operand& argument : own.arguments) {
    const Uses& all = uses_of(uses, argument);
    if (argument.is_written() && !all.empty() &&
        std::ranges::all_of(all, [](const ArgumentUse& use) { return use.parameter.is_const; })) {
      throw bad_input(fmt::format("{} is written, but in its place the kernel takes the const {}",
                                  argument.name, all.front().parameter.name));
    }
    if (argument.is_scalar()) settle_scalar(argument, known(all));
    if (is_plain_array(argument)) settle_array(own, argument, known(all), dtype_is_used);
  }
}

void settle_constants(OwnKernel& own, const DeclaredTypes& declared, Dtype dtype) {
  std::size_t place = 0;
  for (Operand& constant : own.arguments) {
    if (!constant.is_symbol) continue;
    if (!declared.is_from_compiler)
      throw bad_input(fmt::format("only the compiler can tell how long {} is: {}", constant.name,
                                  declared.error));
    const auto& [type, bytes] = declared.constants.at(place++);
    const std::optional<Dtype> taken = dtype_suggested_by(type);
    if (constant.type.empty() && !taken)
      throw bad_input(fmt::format("{} holds {}. Give it a type, such as \"f32\", to fill it with",
                                  constant.name, type));
    if (constant.type.empty() && taken != dtype) constant.type = name_of(*taken);
    if (constant.type.empty() && !takes_dtype(own)) constant.type = name_of(dtype);
    if (dtype_named(type)) require_carrier(own, constant, {own.call.file, dtype, {.type = type}});
    const std::uint64_t size = element_bytes(constant.dtype(dtype));
    if (bytes % size != 0)
      throw bad_input(fmt::format("{} has {} bytes, which is no whole number of {}", constant.name,
                                  bytes, constant.type));
    constant.amount = std::to_string(bytes / size);
  }
}

}  // namespace vectune
