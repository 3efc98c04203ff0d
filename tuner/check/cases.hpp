#pragma once

#include "tuner/op/op.hpp"

namespace vectune {

/// Odd, and more than the largest tile.
inline constexpr std::uint64_t ragged_n = 70'003;

/// One call on which a plan is checked.
struct CheckCase {
  std::string name;
  std::vector<int> places;  ///< For each array, the one whose memory it has.
  Probe probe{};

  std::vector<std::uint64_t> array_bytes() const;
};

/// The timed size. For a check by bounds, then small awkward ones, of which the first is the
/// largest: ragged, short, and in place or on special values.
std::vector<CheckCase> check_cases(const Op& op, const Problem& problem, int calls);

}  // namespace vectune
