#pragma once

#include "tuner/worker/arrays.hpp"
#include "tuner/worker/order.hpp"

namespace vectune {

struct LoadedPlan {
  std::function<void(const Call&)> enqueue;
  int blocks_per_sm = 0;  ///< Of its main kernel, or 0 if an SM cannot hold one block of each.
};

LoadedPlan load_plan(const Gpu& gpu, void* module, const Enrolment& enrolment);

}  // namespace vectune
