#pragma once

#include <span>

#include "db/store.hpp"

namespace vectune {

enum class Origin { local, shipped };

/// The answer for one size. Its config is the verdict's first standing.
struct Winner {
  Result verdict;
  /// Other sizes' finalists timed against this winner, on the verdict's kernel source.
  std::optional<Race> cross;
  Origin origin = Origin::local;
  bool stale = false;   ///< The kernel source has changed since the verdict.
  bool failed = false;  ///< It was wrong or crashed in a later run, which found nothing better.
  /// Of an all-rounder: its race in each of `all_round_states`. `verdict` is then the first of
  /// those, with the standings' ratios as means over them all.
  std::vector<Race> states;

  const Problem& problem() const { return verdict.race.problem; }
  Extents shape() const { return problem().extents(); }
  const GpuModel& gpu() const { return verdict.run.device.model; }
  const Standing& best() const { return verdict.race.standings.front(); }
  /// Whether others can be timed against it with no search first.
  bool is_comparable() const { return origin == Origin::local && !stale; }
  bool is_current() const { return is_comparable() && !failed; }
};

/// The local results and the shipped ones, read as one.
class Catalog {
 public:
  /// Either may be null. The stores must outlive the catalog.
  Catalog(const Store* local, const Store* shipped);

  /// Ordered by name.
  std::vector<GpuModel> gpus() const;
  /// Ordered by op, dtype and cache state.
  std::vector<Workload> workloads(const GpuModel& gpu) const;

  /// One for each tuned shape, ascending. Where both stores have a shape, the local one wins.
  std::vector<Winner> winners(const GpuModel& gpu, const Workload& workload,
                              std::string_view source) const;

  /// The same for the all-rounders of the workload's op and dtype.
  std::vector<Winner> all_rounders(const GpuModel& gpu, const Workload& workload,
                                   std::string_view source) const;

  /// Those that have stood or failed in any race on the winner's model, problem and source.
  std::vector<Config> configs_beside(const Winner& winner) const;

  /// Why `config` has no time beside the winner, if it failed when it was last tried there.
  std::optional<TrialStatus> failure_of(const Config& config, const Winner& beside) const;

  /// The time of `config` over the winner's, from any race in which the two have met, be it no
  /// longer current. For an all-rounder it is the mean over the states.
  std::optional<Estimate> cost_of(const Config& config, const Winner& beside) const;

 private:
  struct Layer {
    const Store* store;
    Origin origin;
  };

  bool has_failed_since(const Result& verdict) const;

  std::vector<Layer> layers_;  // The local one first.
};

inline std::string name_of(Origin origin) { return origin == Origin::local ? "local" : "shipped"; }

/// For each of the winners, the most that it serves along each axis: a shape goes to the first
/// within whose bounds it lies. That is the nearest by ratio in the last axis, of those the nearest
/// in the axis before, and so on. At equal distance a local one is taken, else the smaller.
/// `winners` ascend, and have equally many axes. `UINT64_MAX` is no bound.
std::vector<Extents> last_served(std::span<const Winner> winners);

/// The index of the winner that serves `shape` by that rule. `winners` is not empty.
std::size_t nearest_winner(std::span<const Winner> winners, const Extents& shape);

/// The one that was tuned at `shape`, if any.
std::optional<Winner> winner_at(std::span<const Winner> winners, const Extents& shape);

}  // namespace vectune
