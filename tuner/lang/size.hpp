#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vectune {

inline constexpr std::uint64_t max_size = std::uint64_t{1} << 40;

/// An element count from 0 to `max_size`: 1000000, 1_000_000, 1e6, 2^20, 2**20, 128x128, 4M, 4Mi,
/// and any of them plus or minus another, as in 10^7+1.
std::uint64_t parse_size(std::string_view text);

/// Comma-separated sizes and ranges, ascending and without repeats. `A..B` doubles from A and
/// ends with B. Zero is refused, since there is nothing to time.
std::vector<std::uint64_t> parse_sizes(std::string_view text);

/// "2^20" for powers of two from 1024, else the digits.
std::string format_size(std::uint64_t n);
/// As one word of a shell command, for `--sizes`.
std::string sizes_word(const std::vector<std::uint64_t>& sizes);

/// The largest N that is at least as near to `lower` as to `upper`, by ratio.
std::uint64_t last_size_nearer(std::uint64_t lower, std::uint64_t upper);

}  // namespace vectune
