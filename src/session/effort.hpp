#pragma once

#include "src/session/timetable.hpp"
#include "tuner/search/search.hpp"

namespace vectune {

/// What a search may spend when no budget is given. `informed` means that a neighbouring size has
/// just been searched.
Limits usual_limits(const Op& op, const Problem& problem, const Device& device, bool informed);

/// Those limits, for a user's kernel: its bytes do not tell how long a sample takes, and its space
/// is often small enough to try whole.
Limits fitted_limits(Limits usual, const Space& space, double sample_us);

/// The same for an all-rounder, of which a sample is one in each state. Nothing if the states are
/// so slow that the neighbouring size's finalists have to do.
std::optional<Limits> all_round_limits(const Op& op, const Problem& problem, const Device& device,
                                       bool informed);

/// What it may spend until a deadline.
Limits limits_until(Moment deadline);

}  // namespace vectune
