#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

/// Measures what each of `visitors`, the finalists of other sizes, costs here against this size's
/// winner. Records and returns the cross race, or nothing if the winner no longer works.
std::optional<Race> race_visitors(const Course& course, const Config& winner,
                                  const std::vector<Config>& visitors);

}  // namespace vectune
