#pragma once

#include <optional>

#include "tuner/search/ledger.hpp"
#include "tuner/search/posterior.hpp"

namespace vectune {

struct Leader {
  Point point;
  Belief belief;
};

/// What the samples so far say of every point of the space. Its cost is bounded, because it is
/// fitted to a subset of a long ledger.
class Model {
 public:
  Model(const Space& space, const std::vector<Observation>& related, double step_us);

  /// Learns anew which parameters matter, then updates.
  void learn(const Ledger& ledger);
  void update(const Ledger& ledger);

  /// The fastest of the points that work, best first.
  const std::vector<Leader>& leaders() const { return leaders_; }

  /// The points that look best on the related problem, best first.
  const std::vector<Point>& related_leaders() const { return related_leaders_; }

  /// Up to `count` untried points that are worth timing together, from `pool` and the neighbours
  /// of what looks best. None until some point has worked.
  std::vector<Point> propose(const std::vector<Point>& pool, const Ledger& ledger,
                             std::size_t count, Rng& rng) const;

 private:
  float trend(const Point& point) const;
  std::vector<Datum> data(const Ledger& ledger) const;
  void refine_shape(const std::vector<Datum>& known);
  void fit(const std::vector<Datum>& known, const Ledger& ledger);

  const Space& space_;
  Hyperparameters prior_;
  Hyperparameters shape_;
  bool learned_ = false;
  float usual_noise_ = 0;
  std::optional<Posterior> related_;
  std::optional<Posterior> posterior_;
  std::vector<Point> related_leaders_;
  std::vector<Leader> leaders_;
};

}  // namespace vectune
