#pragma once

#include <set>

#include "tuner/worker/bounds_checker.hpp"
#include "tuner/worker/device_files.hpp"
#include "tuner/worker/own_checker.hpp"
#include "tuner/worker/row_checker.hpp"
#include "tuner/worker/stopwatch.hpp"

namespace vectune {

/// All that the worker keeps on the GPU: modules, one problem's arrays and its plans.
class Rig {
 public:
  Rig(const Gpu& gpu, const std::string& timing_cubin);

  /// Returns how many allocations fit. Throws an `out_of_memory` CudaError if none does.
  int take(const WorkOrder& order);
  /// Moves the problem to other memory, if the GPU has room for a second copy.
  void next_allocation();
  double timer_step_us() const { return timer_step_us_; }

  void load(const std::string& id, const std::string& cubin);
  Verification check(const Enrolment& enrolment);
  /// Of a check by tolerance, once any reference has been checked.
  Doubts doubts() { return own_checker_->doubts(copies_.front()); }

  /// Calls `report` with the samples, a few at a time.
  void time(const std::vector<std::size_t>& ids, const Sampling& sampling,
            const std::function<void(const std::vector<double>&)>& report);

 private:
  LoadedPlan prepare(const Enrolment& enrolment);
  Verification verify(const Enrolment& enrolment, const LoadedPlan& plan);

  const Gpu& gpu_;
  Stopwatch stopwatch_;
  std::map<std::string, void*> modules_;
  WorkOrder order_;
  std::optional<Filler> filler_;
  std::optional<BoundsChecker> bounds_checker_;
  std::optional<OwnChecker> own_checker_;
  std::optional<RowChecker> row_checker_;
  DeviceFiles files_;
  ArrayPool pool_;
  ArrayPool reference_pool_;
  ArrayPool copy_pool_;
  Filler::Memory small_;
  double timer_step_us_ = 0;
  std::vector<Call> copies_;  // Of the current allocation. Plans are checked on the first.
  std::set<void*> filled_;    // The allocations whose further copies hold this problem's data.
  bool is_produced_ = false;  // A producer has overwritten the data that checks expect.
  std::map<std::size_t, LoadedPlan> plans_;
};

}  // namespace vectune
