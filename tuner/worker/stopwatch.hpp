#pragma once

#include <map>

#include "tuner/worker/loaded_plan.hpp"

namespace vectune {

/// Takes samples with CUDA events, behind a gate that keeps the host out of the timed span.
///
/// Only one sample is queued at a time. With more behind it, an H100 reads up to 1 us longer, and
/// scatters five times as much.
class Stopwatch {
 public:
  /// `timers` is the loaded module of templates/probe/timing.cuh.
  Stopwatch(const Gpu& gpu, void* timers);

  /// Keeps the GPU busy until its clocks have left their idle state.
  void warm_up() const;

  /// Microseconds a call.
  double time(const LoadedPlan& plan, const Call& call, Sampling sampling);

  /// Must be called when arrays or plans go: graphs hold on to both.
  void forget_graphs() { graphs_.clear(); }

 private:
  void flush() const;
  const Handle& graph_of(const LoadedPlan& plan, const Call& call, int calls);

  /// The time of `timed`, which follows `before`.
  double span_us(const std::function<void()>& before, const std::function<void()>& timed) const;

  const Gpu& gpu_;
  Kernel flush_;
  Kernel gate_;
  Handle scratch_;
  Handle gate_open_;
  Handle start_;
  Handle stop_;
  std::map<std::pair<const LoadedPlan*, void*>, Handle> graphs_;  // By plan and arrays.
};

}  // namespace vectune
