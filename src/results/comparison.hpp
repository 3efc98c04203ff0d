#pragma once

#include <array>

#include "src/results/results.hpp"

namespace vectune {

/// One GPU's part in a comparison at one size.
struct Side {
  /// Why `guest_cost` is what it is.
  enum class Basis { raced, same_config, cannot_run, not_raced, failed };

  std::optional<Winner> winner;  ///< Nothing if this GPU is not tuned at the size.
  Basis basis = Basis::not_raced;
  /// The time of the other GPU's winner on this GPU, over that of its own, from paired samples.
  std::optional<Estimate> guest_cost;
  std::optional<TrialStatus> guest_failure;
};

std::string name_of(Side::Basis basis);

/// The side of `host`, against another GPU's winner at its shape.
Side side_of(const Op& op, const Catalog& catalog, const Winner& host, const Winner& guest);

struct Comparison {
  Problem problem;
  std::array<Side, 2> sides;
};

/// For each size that either GPU has, ascending. `op` is the workload's.
std::vector<Comparison> compare_gpus(const Results& results, const Op& op,
                                     const std::array<GpuModel, 2>& gpus, const Workload& workload,
                                     bool all_round = false);

}  // namespace vectune
