#pragma once

#include <optional>

#include "tuner/worker/loaded_plan.hpp"

namespace vectune {

/// Compares a plan's output on one problem with the reference, on the GPU.
///
/// The reference is slow, and configs of one op give the same bits. So once a config has passed a
/// check by bounds, any other whose arrays have the same digests passes too.
class Checker {
 public:
  /// For the small cases. It outlives the checkers, since freeing disturbs the timing.
  struct Memory {
    explicit Memory(const Gpu& gpu);
    Handle tallies;
    std::optional<Allocation> arrays;
  };

  /// `probes` is the loaded module of templates/probe/probe.cuh, or for a check by tolerance, of
  /// probe_own.cuh.
  Checker(const Gpu& gpu, void* probes, const std::vector<CheckCase>& cases, Memory& memory);

  /// Gives the inputs random values.
  void fill(const Call& call) const;
  /// The same for memory that is no operand, and has room for guards.
  void fill_with_noise(void* start, std::uint64_t bytes) const;
  /// Fills again the inputs that a launch overwrites, if there are any.
  void restore(const Call& call) const;

  /// Runs the plan on `filled` and on the small cases. Describes the first fault, if there is one.
  /// The read-only inputs are then as they were.
  Verification check_bounds(const LoadedPlan& plan, const Call& filled);
  /// The same on `filled` alone.
  Verification check_tolerance(const LoadedPlan& plan, const Call& filled) const;
  /// Runs it on `spare`, whose outputs later plans must match.
  Verification learn_from(const LoadedPlan& reference, const Call& spare);

 private:
  Launch over(Kernel kernel, const Probe& probe) const;
  void fill(const Probe& probe, bool (*which)(const ProbeArray&)) const;
  std::vector<Tally> run(const LoadedPlan& plan, const std::vector<Call>& calls, bool verify) const;
  /// `differed` says that a run just before had other digests than the trusted ones.
  Verification judge(const std::vector<Tally>& tallies, bool differed) const;

  const Gpu& gpu_;
  Kernel fill_;
  Kernel digest_;
  Kernel verify_;
  void* probes_;
  const std::vector<CheckCase>& cases_;
  Tally* tallies_;
  std::vector<Call> small_calls_;
  std::vector<void*> expected_;  // The reference's arrays.
  std::vector<Tally> trusted_;   // Of the last plan that passed by bounds.
};

}  // namespace vectune
