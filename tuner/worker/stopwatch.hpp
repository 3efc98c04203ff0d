#pragma once

#include <map>
#include <random>

#include "tuner/worker/neighbours.hpp"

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

  /// What the events' times are multiples of. 0 if they show no step.
  double find_step_us();

  /// Microseconds a call. `copies` has the arrays that the calls take turns on.
  double time(const LoadedPlan& plan, const std::vector<Call>& copies, const Sampling& sampling);

  /// Must be called when arrays or plans go: graphs hold on to both.
  void forget_graphs() { graphs_.clear(); }

 private:
  /// The time of `timed`, which follows `before`.
  double span_us(const std::function<void()>& before, const std::function<void()>& timed);

  const Gpu& gpu_;
  Neighbours neighbours_;
  Kernel delay_;
  Kernel gate_;
  Handle gate_open_;
  Handle start_;
  Handle stop_;
  std::minstd_rand dither_;
  std::map<std::tuple<const LoadedPlan*, void*, Sampling>, Handle> graphs_;  // With their arrays.
};

}  // namespace vectune
