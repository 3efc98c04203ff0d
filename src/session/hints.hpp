#pragma once

#include "src/results/results.hpp"

namespace vectune {

/// What one search leaves to the next.
struct LastSearch {
  Problem problem;
  std::vector<Trial> trials;

  /// Whether `next` is a neighbour: within a factor of four along each axis.
  bool informs(const Problem& next) const;
};

/// Finds configs worth trying first on one GPU. They are only ever candidates.
class Hints {
 public:
  Hints(const Results& results, GpuModel gpu) : results_(results), gpu_(std::move(gpu)) {}

  /// Most promising first: the default, and what won at about as many bytes here and on other GPUs.
  std::vector<Config> gather(const Op& op, const Problem& problem, bool all_round = false);

 private:
  const Results& results_;
  GpuModel gpu_;
  // Reading them all takes about as long as a round.
  std::map<std::tuple<GpuModel, Workload, bool>, std::vector<Winner>> winners_;
};

/// The config with up to two of its numbers halved or doubled. These behave much like it in every
/// state, and a search that follows larger gains in some state passes them by.
std::vector<Config> rescalings_of(const Config& config, const Space& space);

/// What `wide` has and `narrow` lacks, one change away from the config.
std::vector<Config> extensions_of(const Config& config, const Space& narrow, const Space& wide);

}  // namespace vectune
