#pragma once

#include <span>

#include "db/lookup.hpp"

namespace vectune {

/// The config that serves one tuned size.
struct Choice {
  const Winner* winner = nullptr;
  const Standing* standing = nullptr;  ///< In the winner's verdict or cross race.

  /// How much slower than the winner it measured: 0.01 for 1%.
  double cost() const { return standing->ratio.value - 1; }
};

/// Null if the config has no standing in the race.
const Standing* find_standing(const Race& race, const Config& config);

/// Such as "loses in fed", for an all-rounder's finalist that is behind the default config in some
/// state. Else empty.
std::string losses_of(const Choice& choice, const Config& default_config);

/// Each size's own winner.
std::vector<Choice> choose_winners(std::span<const Winner> winners);

/// The fewest distinct configs such that each size gets one which measured within `tolerance` of
/// its winner, or in every state, of its all-rounder. A config is never given a size at which it
/// was not timed on today's source.
std::vector<Choice> choose_fewest(std::span<const Winner> winners, double tolerance);

/// The one config whose worst cost over all sizes is least. Empty if none was timed at them all.
std::vector<Choice> choose_single(std::span<const Winner> winners);

const Choice& costliest(const std::vector<Choice>& choices);
std::size_t distinct_configs(const std::vector<Choice>& choices);

/// Reads "1%" or "0.5 %" as a share.
double parse_tolerance(std::string_view text);

}  // namespace vectune
