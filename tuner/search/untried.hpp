#pragma once

#include <optional>

#include "tuner/search/ledger.hpp"

namespace vectune {

/// The points of a space that a ledger lacks. They are sampled until sampling runs dry, because few
/// are left or the constraints are tight. Only then is the space walked, once, if it can be.
class Untried {
 public:
  Untried(const Space& space, const Ledger& ledger) : space_(space), ledger_(ledger) {}

  /// Up to `count` distinct points, at random.
  std::vector<Point> draw(std::size_t count, Rng& rng);

  /// Whether none is left, for certain.
  bool exhausted(Rng& rng) { return draw(1, rng).empty() && listed_.has_value(); }

  /// Up to `most` points that show parameter values which the ledger lacks. Each is as like one of
  /// the fastest points as the constraints allow, so that the value gets a fair trial.
  std::vector<Point> unseen_values(std::size_t most, Rng& rng);

 private:
  std::vector<Point> sample(std::size_t count, Rng& rng) const;

  const Space& space_;
  const Ledger& ledger_;
  std::optional<std::vector<Point>> listed_;
};

}  // namespace vectune
