#pragma once

// Numbers as the bits of a dtype.

#include "tuner/op/op.hpp"

namespace vectune {

Format format_of(Dtype dtype);

/// The range of an integer dtype.
std::int64_t least_of(Dtype dtype);
std::uint64_t greatest_of(Dtype dtype);

/// What a kernel's parameter of the dtype is passed as. A float is rounded to nearest. Throws bad
/// input, which says the `name`, for a value that an integer cannot hold or that overflows a float.
std::uint64_t scalar_bits(Dtype dtype, double value, std::string_view name = "scalar");
std::uint64_t scalar_bits(Dtype dtype, std::int64_t value, std::string_view name = "scalar");

}  // namespace vectune
