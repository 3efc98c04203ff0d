#pragma once

#include "tuner/core/problem.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {

/// Axes such as a matrix's rows and its nonzeros multiply to far more than any array holds. Up to
/// here the product is exact as a JSON number.
inline constexpr std::uint64_t max_product = std::uint64_t{1} << 53;

/// Whether each side is at most `max_size`, and their product at most `max_product`.
bool is_within_limit(const Extents& shape);

/// With `max_size` along the last axis.
Extents largest_shape(std::size_t axes);

/// A size for each axis, as in 700x4096. With one axis that is a product, like any size.
Extents parse_shape(std::string_view text, const std::vector<std::string>& axes);

/// Comma-separated shapes, of which each side is a size or a range. They ascend, without repeats.
/// More than `most` are refused.
std::vector<Extents> parse_shapes(std::string_view text, const std::vector<std::string>& axes,
                                  std::size_t most);

/// "8192x768", or with one axis as `format_size`.
std::string format_shape(const Extents& shape);
inline std::string format_shape(const Problem& problem) { return format_shape(problem.extents()); }
/// As one word of a shell command.
std::string shapes_word(const std::vector<Extents>& shapes);
/// "--shapes 16x4096,64x4096", or with one axis "--sizes 2^20".
std::string shapes_flag(const std::vector<Extents>& shapes);

}  // namespace vectune
