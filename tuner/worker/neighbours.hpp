#pragma once

#include "tuner/worker/loaded_plan.hpp"

namespace vectune {

/// The kernels that run around a timed call.
class Neighbours {
 public:
  /// `timers` is the loaded module of templates/probe/timing.cuh.
  Neighbours(const Gpu& gpu, void* timers);

  void enqueue(Prelude prelude) const;
  /// The call, between its producer and its consumer if the sampling has those.
  void enqueue(const LoadedPlan& plan, const Call& call, const Sampling& sampling) const;

 private:
  void produce(const ProbeArray& array) const;

  const Gpu& gpu_;
  Kernel overwrite_l2_;
  Kernel read_l2_;
  Kernel write_input_;
  Kernel rewrite_input_;
  Kernel read_output_;
  Handle scratch_;
};

}  // namespace vectune
