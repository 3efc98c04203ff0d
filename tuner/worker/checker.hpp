#pragma once

#include <optional>

#include "tuner/worker/loaded_plan.hpp"
#include "tuner/worker/wrong_values.hpp"

namespace vectune {

Accuracy accuracy_of(const Tally& tally, std::uint64_t results);

/// Fills one problem's arrays, and checks plans by bounds, on the GPU.
///
/// The reference is slow, and configs of one op give the same bits. So once a config has passed a
/// check by bounds, any other whose arrays have the same digests passes too.
class Checker {
 public:
  /// For the small cases. It outlives the checkers, since freeing disturbs the timing.
  struct Memory {
    explicit Memory(const Gpu& gpu);
    Handle tallies;  ///< Also has room for what a check by tolerance finds.
    std::optional<Allocation> arrays;
  };

  /// `probes` is the order's module.
  Checker(const Gpu& gpu, void* probes, const WorkOrder& order, Memory& memory);

  /// A launch of a checking kernel.
  Launch over(Kernel kernel, const Probe& probe) const;

  Probe probe_of(const Call& call, std::size_t first_array = 0) const;
  /// `filled`, and then one for each small case.
  std::vector<Call> all_calls(const Call& filled) const;

  /// Gives the inputs their data, poisons the rest, and sets the guards.
  void fill(const Call& call) const;
  /// The same for the arrays that a call may change.
  void reset(const Call& call) const;
  /// Random bits for memory that is no operand, and has room for guards.
  void fill_with_noise(void* start, std::uint64_t bytes) const;
  /// Fills again the inputs that a launch overwrites, if there are any.
  void restore(const Call& call) const;

  /// Runs the plan on `filled` and on the small cases. Describes the first fault, if there is one.
  /// The read-only inputs are then as they were.
  Verification check_bounds(const LoadedPlan& plan, const Call& filled);

  /// Of a tally's finding. It runs the call again for the values, since the cases share memory.
  Verification wrong_at(
      Word finding, const LoadedPlan& plan, const Call& call,
      const std::function<Allowed(const Probe&, int output, long long element)>& allowed) const;

 private:
  void fill(const Call& call, bool (*which)(const ProbeArray&)) const;
  std::vector<Tally> run(const LoadedPlan& plan, const std::vector<Call>& calls, bool verify) const;
  /// `differed` says that a run just before had other digests than the trusted ones.
  Verification judge(const LoadedPlan& plan, const std::vector<Call>& calls,
                     const std::vector<Tally>& tallies, bool differed) const;

  const Gpu& gpu_;
  Kernel fill_;
  Kernel digest_;
  Kernel verify_;
  const std::vector<CheckCase>& cases_;
  Tally* tallies_;
  std::vector<Call> small_calls_;
  std::vector<Tally> trusted_;  // Of the last plan that passed by bounds.
};

}  // namespace vectune
