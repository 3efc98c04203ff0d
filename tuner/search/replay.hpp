#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tuner/search/search.hpp"

namespace vectune {

/// The row that a search chose, and what it spent.
struct Replay {
  Config config;
  std::size_t candidates = 0;
  std::size_t launches = 0;
};

/// Runs `search` on a recorded space (see `parse_recording`). A launch draws one of the row's
/// samples at random. Throws bad input for a malformed file, and fails if no config tried works.
Replay replay(std::string_view csv, const Limits& limits, std::uint64_t seed);

}  // namespace vectune
