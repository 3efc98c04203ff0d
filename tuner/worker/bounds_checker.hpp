#pragma once

#include "tuner/worker/filler.hpp"

namespace vectune {

/// Checks plans by bounds, with the kernels of templates/probe/probe.cuh.
///
/// The reference is slow, and configs of one op give the same bits. So once a config has passed,
/// any other whose arrays have the same digests passes too.
class BoundsChecker {
 public:
  BoundsChecker(const Gpu& gpu, void* probes, const WorkOrder& order, const Filler& filler,
                const Filler::Memory& memory);

  /// Runs the plan on `filled` and on the small cases. Describes the first fault, if there is one.
  /// The read-only inputs are then as they were.
  Verification check(const LoadedPlan& plan, const Call& filled);

 private:
  std::vector<Tally> run(const LoadedPlan& plan, const std::vector<Call>& calls, bool verify) const;
  /// `differed` says that a run just before had other digests than the trusted ones.
  Verification judge(const LoadedPlan& plan, const std::vector<Call>& calls,
                     const std::vector<Tally>& tallies, bool differed) const;

  const Gpu& gpu_;
  Kernel digest_;
  Kernel verify_;
  const std::vector<CheckCase>& cases_;
  const Filler& filler_;
  Tally* tallies_;
  std::vector<Tally> trusted_;  // Of the last plan that passed.
};

}  // namespace vectune
