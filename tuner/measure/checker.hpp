#pragma once

#include <optional>
#include <string>

#include "tuner/measure/arrays.hpp"

namespace vectune {

#include "templates/probe/probe_types.cuh"

/// Compares a kernel's output with the reference, on the GPU.
class Checker {
 public:
  /// `probes` is the loaded module of templates/probe.
  Checker(const Gpu& gpu, void* probes, Dtype dtype);

  /// Gives `a` and `b` random finite values.
  void fill(const Operands& operands) const;

  /// Runs the kernel on `filled` and on small awkward cases: ragged, short and in place.
  /// Describes the first fault, if there is one. The inputs are then as they were.
  std::optional<std::string> find_fault(const LoadedKernel& contender,
                                        const Operands& filled) const;

 private:
  Launch over(Kernel kernel, const Operands& operands) const;
  Probe probe_of(const Operands& operands) const;

  const Gpu& gpu_;
  Dtype dtype_;
  Kernel fill_;
  Kernel poison_;
  Kernel verify_;
  Arrays small_;
  Handle findings_;
};

}  // namespace vectune
