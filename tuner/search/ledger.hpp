#pragma once

#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tuner/search/evaluator.hpp"

namespace vectune {

struct PointHash {
  std::size_t operator()(const Point& point) const;
};

using PointSet = std::unordered_set<Point, PointHash>;

/// What is known of one point.
struct Entry {
  Point point;
  std::vector<double> samples_us;  ///< Corrected for drift. Empty once the point has failed.
  double centre = 0;               ///< The logarithm of its time, so differences are ratios.
  double scatter = 0;              ///< The variance of `centre`, times the number of samples.
  bool inherited = false;          ///< The samples are another run's.

  bool failed() const { return samples_us.empty(); }
};

/// Every point tried, in the order first tried.
class Ledger {
 public:
  /// Starts from another run's observations, less those outside the space. They stand until the
  /// point is timed again. `step_us` is the timer's step.
  Ledger(const Space& space, const std::vector<Observation>& inherited, double step_us);

  /// Adds a round. If the points timed before show that the whole round ran fast or slow, its times
  /// are corrected by that much. A point that fails stays failed.
  void record(const std::vector<Observation>& round);

  const std::vector<Entry>& entries() const { return entries_; }
  bool contains(const Point& point) const { return index_.contains(point); }
  const Entry& at(const Point& point) const { return entries_[index_.at(point)]; }

  /// The points that work, fastest first. Valid until the next `record`.
  std::vector<const Entry*> fastest() const;

 private:
  void add(const Observation& observation, double shift, bool inherited);
  double drift(const std::vector<Observation>& round) const;

  double step_us_;
  std::vector<Entry> entries_;
  std::unordered_map<Point, std::size_t, PointHash> index_;
};

/// The scatter that is usual among the entries. Zero if none has two samples.
double pooled_scatter(const std::vector<const Entry*>& entries);

/// The variance of the entry's centre. A few samples say little about their own scatter, so it
/// leans on the pooled one.
double centre_variance(const Entry& entry, double pooled);

}  // namespace vectune
