#pragma once

#include <functional>

#include "src/job/job.hpp"
#include "src/job/kernels.hpp"
#include "tuner/tune/course.hpp"

namespace vectune {

struct Observer {
  std::function<void(const std::string& activity, double share_done)> progress;
  std::function<void(const std::string&)> warn;
};

/// What the phases of one `vectune tune` share. It commits each race as it ends.
class TuningRun {
 public:
  TuningRun(const Kernels& kernels, Track& track, Store& store, const Catalog& catalog,
            Observer observer);

  const Kernels& kernels() const { return kernels_; }
  Track& track() { return track_; }
  const Catalog& catalog() const { return catalog_; }
  const Observer& observer() const { return observer_; }
  const Device& device() const { return run_.device; }
  const SpaceRules& rules(const Problem& problem) const { return kernels_.rules(problem.workload); }
  Target target(const Problem& problem) const { return {problem, run_.device.model.arch}; }

  /// Puts the problem on the track. Throws `NoRoom` if it does not fit.
  Course open(const Problem& problem, std::optional<Clock::time_point> deadline);

  /// Sets the problems' earlier work aside, for this run and for one that resumes it.
  void restart(const std::vector<Problem>& problems);

  /// The stored races of the problem whose samples compare with this run's.
  std::vector<Race> earlier_races(const Problem& problem) const;
  /// This GPU model's, own and shipped.
  std::vector<Winner> winners(const Workload& workload) const;
  std::optional<Winner> winner(const Problem& problem) const;
  /// The winner's config, if there is one and it may still run.
  std::optional<Config> winning_config(const Problem& problem) const;

 private:
  std::optional<Accuracy> accuracy_without_fast_math(Problem problem);
  void commit(const Problem& problem, Race race);

  const Kernels& kernels_;
  Track& track_;
  Store& store_;
  const Catalog& catalog_;
  Observer observer_;
  Run run_;
  std::int64_t races_ = 0;
};

}  // namespace vectune
