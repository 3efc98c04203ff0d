#pragma once

#include "src/results/results.hpp"
#include "tuner/tune/finals.hpp"

namespace vectune {

struct Observer {
  std::function<void(const std::string& activity, double share_done)> progress;
  Warn warn;
};

/// What the phases of one `vectune tune` share. It commits each race as it ends.
class TuningRun {
 public:
  /// Opens the GPU and then the results, which must be writable. Throws bad input in between if the
  /// job leaves this GPU no config.
  TuningRun(const Job& job, const TrackOptions& options,
            const std::function<Results()>& open_results, Observer observer);

  Track& track() { return track_; }
  const Results& results() const { return results_; }
  const Observer& observer() const { return observer_; }
  const Device& device() const { return run_.device; }
  const Job& job() const { return job_; }
  const Op& op(const Problem& problem) const { return job_.op(problem.workload); }
  Target target(const Problem& problem) const { return {problem, run_.device.model.arch}; }

  /// Puts the problem on the track. Throws `NoRoom` if it does not fit.
  Course open(const Problem& problem, std::optional<Clock::time_point> deadline);

  /// The same with a course for each of `all_round_states`, which must record in turn.
  std::vector<Course> open_all_round(const Problem& problem,
                                     std::optional<Clock::time_point> deadline);

  /// Sets the problems' earlier work aside, for this run and for one that resumes it.
  void restart(const std::vector<Problem>& problems);

  /// The stored races of the problem whose samples compare with this run's.
  std::vector<Race> earlier_races(const Problem& problem) const;
  /// This GPU model's, local and shipped.
  std::vector<Winner> winners(const Workload& workload) const;
  std::optional<Winner> winner(const Problem& problem) const;
  std::optional<Winner> all_rounder(const Problem& problem) const;
  /// Its config, if there is one and it may still run.
  std::optional<Config> config_of(const std::optional<Winner>& winner) const;
  /// A stored winner defends its place. A stale one has earned none, and only challenges.
  void enter(const std::optional<Winner>& stored, const Space& space, Finalists& finalists) const;
  void warn_if_outside(const Space& space, const Config& winner);

 private:
  std::optional<Accuracy> precise_accuracy(const Op& op, Problem problem);
  /// Returns the way to complete its races.
  std::function<void(Race&)> put_on_track(const Problem& problem,
                                          std::optional<Clock::time_point> deadline,
                                          std::span<const Cache> states);
  void commit(const Problem& problem, Race race);

  const Job& job_;
  Track track_;
  Results results_;
  Observer observer_;
  Run run_;
  std::int64_t races_ = 0;
};

}  // namespace vectune
