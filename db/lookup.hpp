#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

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
};

/// The user's results and the shipped ones, read as one.
class Catalog {
 public:
  /// Either may be null. The stores must outlive the catalog.
  Catalog(const Store* own, const Store* shipped);

  /// Ordered by name.
  std::vector<GpuModel> gpus() const;
  /// Ordered by op, dtype and cache state.
  std::vector<Workload> workloads(const GpuModel& gpu) const;

  /// One for each tuned size, ascending. Where both stores have a size, the user's own wins.
  std::vector<Winner> winners(const GpuModel& gpu, const Workload& workload,
                              std::string_view source) const;

  /// Why `config` has no time beside the winner, if it failed when it was last tried there.
  std::optional<TrialStatus> failure_of(const Config& config, const Winner& beside) const;

 private:
  struct Layer {
    const Store* store;
    Origin origin;
  };

  std::vector<Layer> layers_;  // The user's own first.
};

/// The largest N that goes to `lower` rather than to `upper`: the nearer by ratio, and at equal
/// distance the user's own, else `lower`.
std::uint64_t last_size_served(const Winner& lower, const Winner& upper);

/// The index of the winner that serves `n`. `winners` ascends and is not empty.
std::size_t nearest_winner(std::span<const Winner> winners, std::uint64_t n);

}  // namespace vectune
