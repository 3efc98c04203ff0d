#pragma once

#include "tuner/worker/arrays.hpp"
#include "tuner/worker/order.hpp"

namespace vectune {

struct LoadedPlan {
  std::function<void(const Call&)> enqueue;
  int blocks_per_sm = 0;  ///< Of its main kernel, or 0 if an SM cannot hold one block of each.
  std::function<void(const Call&)> set_symbols = [](const Call&) {};

  /// The same, but each call first copies its constants to the module. They stay there, so a timed
  /// call need not.
  LoadedPlan with_symbols() const;
};

/// Throws a `refused` CudaError for a plan that this GPU cannot run.
LoadedPlan load_plan(const Gpu& gpu, void* module, const Enrolment& enrolment);

}  // namespace vectune
