#include "tuner/op/numbers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace vectune {
namespace {

#define __device__
#include "templates/probe/formats.cuh"
#undef __device__

std::uint64_t all_bits(Dtype dtype) { return ~std::uint64_t{0} >> (64 - 8 * element_bytes(dtype)); }

}  // namespace

Format format_of(Dtype dtype) {
  const DtypeFacts& facts = facts_of(dtype);
  return {facts.bytes, facts.fraction_bits, facts.is_unsigned};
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

}  // namespace vectune
