#pragma once

#include "tuner/worker/checker.hpp"

namespace vectune {

/// Checks plans by rows, with the kernels of templates/probe/probe_rows.cuh.
class RowChecker {
 public:
  /// It keeps its bounds in `pool`. Throws an `out_of_memory` CudaError if they do not fit.
  RowChecker(const Gpu& gpu, void* probes, const WorkOrder& order, const Checker& filler,
             const Checker::Memory& memory, ArrayPool& pool);

  /// As `Checker::check_bounds`. The accuracy is that of the first plan that passed: configs differ
  /// only in the order in which they add.
  Verification check(const LoadedPlan& plan, const Call& filled);

 private:
  void find_bounds(const Probe& probe, void* room, Tally* tally) const;

  const Gpu& gpu_;
  Kernel trace_;
  Kernel compare_;
  const std::vector<CheckCase>& cases_;
  const Checker& filler_;
  Tally* tallies_;
  std::vector<void*> rooms_;  // For each case.
  std::optional<Accuracy> accuracy_;
};

}  // namespace vectune
