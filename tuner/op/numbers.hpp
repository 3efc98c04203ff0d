#pragma once

// Numbers as the bits of a dtype.

#include <cmath>
#include <cstring>

#include "tuner/op/op.hpp"

namespace vectune {

#define __device__
#include "templates/probe/own_data.cuh"
#undef __device__

Format format_of(Dtype dtype);

/// The range of an integer dtype.
std::int64_t least_of(Dtype dtype);
std::uint64_t greatest_of(Dtype dtype);

/// What a kernel's parameter of the dtype is passed as. A float is rounded to nearest. Throws bad
/// input, which says the `name`, for a value that an integer cannot hold or that overflows a float.
std::uint64_t scalar_bits(Dtype dtype, double value, std::string_view name = "scalar");
std::uint64_t scalar_bits(Dtype dtype, std::int64_t value, std::string_view name = "scalar");

/// The same number, or for a float, the nearest. Nothing if an integer would change, or a float
/// overflow.
std::optional<std::uint64_t> converted(std::uint64_t bits, Dtype from, Dtype to);
std::string number_text(std::uint64_t bits, Dtype dtype);

}  // namespace vectune
