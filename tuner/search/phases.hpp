#pragma once

#include "tuner/search/budget.hpp"
#include "tuner/search/model.hpp"

namespace vectune {

/// What the phases of a search share.
struct Campaign {
  const Space& space;
  Ledger& ledger;
  Model& model;
  Budget& budget;
};

/// Under a deadline, the share of the time that is kept for `contest`.
inline constexpr double contest_time_share = 0.25;

/// Leaders timed again in each round of new points. They reveal drift, and lose their luck.
inline constexpr std::size_t anchors_per_round = 5;

/// Tries new points: hints and random ones first, then those that the model proposes. True if none
/// is left.
bool explore(const Campaign& campaign, const std::vector<Point>& hints, const Limits& limits,
             std::uint64_t seed);

/// Tries every point, hints first. False if the deadline cut it short.
bool sweep(const Campaign& campaign, const std::vector<Point>& hints);

/// Spends up to `launches` on ever fewer contenders. Returns those of the last round.
PointSet contest(const Campaign& campaign, std::size_t launches);

}  // namespace vectune
