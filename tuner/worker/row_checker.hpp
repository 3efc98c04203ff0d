#pragma once

#include "tuner/worker/filler.hpp"

namespace vectune {

/// Checks plans by rows, with the kernels of templates/probe/probe_rows.cuh, and that of
/// trace_rows.cuh in `tracer`.
class RowChecker {
 public:
  /// It keeps its bounds in `pool`. Throws an `out_of_memory` CudaError if they do not fit.
  RowChecker(const Gpu& gpu, void* probes, void* tracer, const WorkOrder& order,
             const Filler& filler, const Filler::Memory& memory, ArrayPool& pool);

  /// As `BoundsChecker::check`. The accuracy is that of the first plan that passed: configs differ
  /// only in the order in which they add.
  Verification check(const LoadedPlan& plan, const Call& filled);

 private:
  void find_bounds(const Probe& probe, void* room, Tally* tally) const;

  const Gpu& gpu_;
  Kernel trace_;
  Kernel compare_;
  const std::vector<CheckCase>& cases_;
  const Filler& filler_;
  Tally* tallies_;
  std::vector<void*> rooms_;  // For each case.
  std::optional<Accuracy> accuracy_;
};

}  // namespace vectune
