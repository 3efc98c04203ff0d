#pragma once

#include <map>
#include <span>
#include <vector>

#include "tuner/measure/arrays.hpp"

namespace vectune {

/// Takes samples with CUDA events, behind a gate that keeps the host out of the timed span.
class Stopwatch {
 public:
  /// `probes` is the loaded module of templates/probe.
  Stopwatch(const Gpu& gpu, void* probes);

  /// Keeps the GPU busy until its clocks have left their idle state.
  void warm_up() const;

  /// How many samples one call of `time` may take.
  std::size_t capacity(const Problem& problem) const;

  /// Microseconds a launch, one sample for each contender in the order given.
  std::vector<double> time(std::span<const LoadedKernel* const> order, const Problem& problem,
                           const Operands& operands);

  /// Must be called when arrays or contenders go: graphs hold on to both.
  void forget_graphs() { graphs_.clear(); }

 private:
  void flush() const;
  void enqueue_sample(const LoadedKernel& contender, Cache cache, const Operands& operands,
                      std::size_t slot) const;

  const Gpu& gpu_;
  Kernel flush_;
  Kernel gate_;
  Handle scratch_;
  Handle gate_open_;
  std::vector<Handle> events_;
  std::map<std::pair<const LoadedKernel*, void*>, Handle> graphs_;  // By kernel and output.
};

}  // namespace vectune
