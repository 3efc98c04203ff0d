#pragma once

#include "src/job/kernels.hpp"

namespace vectune {

/// Finds configs worth trying first on one GPU. They are only ever candidates.
class Hints {
 public:
  Hints(const Kernels& kernels, const Catalog& catalog, GpuModel gpu)
      : kernels_(kernels), catalog_(catalog), gpu_(std::move(gpu)) {}

  /// Most promising first: the default, and what won at about as many bytes here and on other GPUs.
  std::vector<Config> gather(const Problem& problem);

 private:
  struct Reading {
    GpuModel model;
    Workload workload;
    std::vector<Winner> winners;
  };

  const std::vector<Winner>& winners_of(const GpuModel& model, const Workload& workload);

  const Kernels& kernels_;
  const Catalog& catalog_;
  GpuModel gpu_;
  std::vector<Reading> readings_;  // Reading them all takes about as long as a round.
};

}  // namespace vectune
