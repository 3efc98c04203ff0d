#include "tuner/op/numbers.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

std::uint64_t all_bits(Dtype dtype) { return ~std::uint64_t{0} >> (64 - 8 * element_bytes(dtype)); }

}  // namespace

Format format_of(Dtype dtype) {
  const DtypeFacts& facts = facts_of(dtype);
  return {facts.bytes, facts.fraction_bits, facts.is_unsigned, dtype == Dtype::boolean};
}

std::int64_t least_of(Dtype dtype) {
  return facts_of(dtype).is_unsigned ? 0 : -static_cast<std::int64_t>(greatest_of(dtype)) - 1;
}

std::uint64_t greatest_of(Dtype dtype) {
  if (dtype == Dtype::boolean) return 1;
  return facts_of(dtype).is_unsigned ? all_bits(dtype) : all_bits(dtype) / 2;
}

std::uint64_t scalar_bits(Dtype dtype, double value, std::string_view name) {
  if (!is_integer(dtype)) {
    const double nearest = rounded(format_of(dtype), value);
    if (std::isinf(nearest) == std::isinf(value)) return bits_of(format_of(dtype), nearest);
  } else if (value == std::trunc(value) && std::abs(value) < 0x1p63) {
    return scalar_bits(dtype, static_cast<std::int64_t>(value), name);
  }
  throw bad_input(fmt::format("the {} {} cannot be {}", name_of(dtype), name, value));
}

std::uint64_t scalar_bits(Dtype dtype, std::int64_t value, std::string_view name) {
  if (!is_integer(dtype)) return scalar_bits(dtype, static_cast<double>(value), name);
  const auto bits = static_cast<std::uint64_t>(value);
  if (value < 0 ? value >= least_of(dtype) : bits <= greatest_of(dtype))
    return bits & all_bits(dtype);
  throw bad_input(fmt::format("the {} {} is {}, and must be from {} to {}", name_of(dtype), name,
                              value, least_of(dtype), greatest_of(dtype)));
}

std::optional<std::uint64_t> converted(std::uint64_t bits, Dtype from, Dtype to) {
  const Format old = format_of(from);
  const Format format = format_of(to);
  const double value = number_of(old, bits);
  if (is_integer(from) && is_integer(to)) {
    const std::uint64_t whole = extended(old, bits);
    const bool fits =
        value < 0 ? static_cast<std::int64_t>(whole) >= least_of(to) : whole <= greatest_of(to);
    return fits ? std::optional(narrowed(format, whole)) : std::nullopt;
  }
  const std::uint64_t result = cast_to(format, value);
  const double now = number_of(format, result);
  const bool holds = is_integer(to)     ? now == value
                     : is_integer(from) ? now == value && cast_to(old, value) == bits
                                        : std::isinf(now) == std::isinf(value);
  return holds ? std::optional(result) : std::nullopt;
}

std::string number_text(std::uint64_t bits, Dtype dtype) {
  const Format format = format_of(dtype);
  if (!is_integer(dtype)) return fmt::format("{}", value_of(format, bits));
  return format.is_unsigned ? std::to_string(bits)
                            : std::to_string(static_cast<std::int64_t>(extended(format, bits)));
}

}  // namespace vectune
