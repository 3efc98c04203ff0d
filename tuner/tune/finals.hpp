#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

struct Finalists {
  std::vector<Config> challengers;
  std::optional<Config> incumbent;  ///< The stored winner. It stays unless it is clearly beaten.
  std::vector<Config> bystanders;   ///< Timed for comparison. They win only as one of the above.
};

/// Chooses a winner in one heat and times it in another, so that the luck which got it chosen is
/// not in its time. Records and returns the verdict, or nothing if no finalist works.
std::optional<Race> hold_finals(const Course& course, const Finalists& finalists,
                                const std::string& scope);

}  // namespace vectune
