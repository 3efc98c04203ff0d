#pragma once

#include "tuner/kernel/plan.hpp"
#include "tuner/measure/arrays.hpp"

namespace vectune {

struct LoadedKernel {
  Kernel kernel;
  PlannedLaunch planned;
  unsigned shared_bytes = 0;
  int blocks_per_sm = 0;
};

/// A config that is loaded, with its launches for any size.
struct Contender {
  std::vector<LoadedKernel> kernels;

  void enqueue(const Gpu& gpu, const Operands& operands) const;
};

}  // namespace vectune
