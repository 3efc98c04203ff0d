#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

struct Finalists {
  std::vector<Config> challengers;
  std::optional<Config> incumbent;  ///< The stored winner. It stays unless it is clearly beaten.
  /// Is timed too. Of challengers that tie, the one that differs least from it wins.
  Config usual;
  std::vector<Config> bystanders;  ///< Timed for comparison. They win only as one of the above.
};

/// Chooses a winner in one heat and times it in another, so that the luck which got it chosen is
/// not in its time. Records the verdict and returns the winner, or nothing if no finalist works.
///
/// With a course for each of `all_round_states`, it chooses by the mean over them, among those that
/// lose to the usual config in none.
std::optional<Config> hold_finals(std::span<const Course> courses, const Finalists& finalists,
                                  const std::string& scope);

}  // namespace vectune
