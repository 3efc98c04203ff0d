#pragma once

#include <optional>

#include "tuner/worker/loaded_plan.hpp"

namespace vectune {

/// Fills one problem's arrays on the GPU, those of its small cases too.
class Filler {
 public:
  /// For the small cases. It outlives each problem, since freeing disturbs the timing.
  struct Memory {
    explicit Memory(const Gpu& gpu);
    Handle tallies;  ///< Also has room for what a check by tolerance finds.
    std::optional<Allocation> arrays;
  };

  /// `probes` is the order's first module.
  Filler(const Gpu& gpu, void* probes, const WorkOrder& order, Memory& memory);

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

 private:
  void fill(const Call& call, bool (*which)(const ProbeArray&)) const;

  const Gpu& gpu_;
  Kernel fill_;
  const std::vector<CheckCase>& cases_;
  std::vector<Call> small_calls_;
};

}  // namespace vectune
