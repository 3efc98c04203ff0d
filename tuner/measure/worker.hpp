#pragma once

#include <set>

#include "tuner/check/judge.hpp"
#include "tuner/cuda/gpu.hpp"
#include "tuner/cuda/nvml.hpp"
#include "tuner/jit/cache.hpp"
#include "tuner/process/child.hpp"
#include "tuner/worker/order.hpp"

namespace vectune {

/// Every visible GPU, as a child sees them. Throws `no_gpu` if there is none.
std::vector<Device> visible_devices();

/// The worker crashed or fell silent, and is of no more use.
class WorkerLost : public Error {
 public:
  WorkerLost(TrialStatus status, const std::string& detail)
      : Error(ErrorKind::failed, detail), status_(status) {}
  TrialStatus status() const { return status_; }

 private:
  TrialStatus status_;
};

/// The problem's arrays do not fit the GPU.
class NoRoom : public Error {
 public:
  explicit NoRoom(const std::string& message) : Error(ErrorKind::bad_input, message) {}
};

/// The parent's handle on the one process that touches the GPU. Any call may throw `WorkerLost`.
class Worker {
 public:
  explicit Worker(int device_index);

  const DeviceDetails& details() const { return details_; }

  /// Comes first. It returns while the GPU still warms up.
  void install_timers(const Module& timers);

  /// Throws `NoRoom`. The order's probes must be loaded.
  void take(const WorkOrder& order);
  void next_allocation();
  /// How many allocations of the problem's arrays it takes turns on.
  int allocations() const { return allocations_; }
  double timer_step_us() const { return timer_step_us_; }

  /// Sends the modules that it does not have yet.
  void load(const std::vector<ModulePtr>& modules);

  /// Calls `report` for each plan in turn. The one after the last report is to blame if the
  /// worker is lost.
  void check(const std::vector<Enrolment>& plans, Clock::duration patience,
             const std::function<void(const Verification&)>& report);

  /// One sample for each id.
  std::vector<double> time(const std::vector<std::size_t>& ids, const Sampling& sampling,
                           Clock::duration patience);

  Doubts doubts(Clock::duration patience);
  Health health();

 private:
  Child child_;
  DeviceDetails details_;
  std::set<std::string> loaded_;
  int allocations_ = 0;
  double timer_step_us_ = 0;
};

}  // namespace vectune
