#pragma once

#include "src/results/comparison.hpp"

namespace vectune {

/// How a winner does on another GPU, as `Side` tells it.
struct Visit {
  Side::Basis basis = Side::Basis::not_raced;
  std::optional<Estimate> cost;
};

/// A winner, with what it takes to compare it with that of any other GPU at its shape. That grows
/// with the GPUs, where a list of comparisons grows with their pairs.
struct Rival {
  Winner winner;
  std::string config;  ///< The winner's, as text.
  /// The winners that were timed or have failed beside it, itself too, by config. Nothing if it is
  /// stale or its op unknown.
  std::optional<std::map<std::string, Visit>> guests;
  std::vector<int> cannot_run_on;  ///< Of the architectures of the workload's GPUs.

  Visit visit_of(const Rival& guest) const;
};

/// For each of `gpus`, its winners of the workload, ascending.
std::vector<std::vector<Rival>> rivals_of(const Results& results, const std::vector<GpuModel>& gpus,
                                          const Workload& workload);

}  // namespace vectune
