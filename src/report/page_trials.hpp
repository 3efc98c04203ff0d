#pragma once

#include "src/report/page_effects.hpp"
#include "src/results/results.hpp"

namespace vectune {

/// The configs of one workload on one model that failed for one cause.
struct Failures {
  struct Example {
    Config config;
    Problem problem;
    std::string detail;
  };

  GpuModel gpu;
  Workload workload;
  TrialStatus cause = TrialStatus::ok;
  bool stale = false;  ///< They failed on another kernel source than today's.
  std::set<std::string> configs;
  std::vector<Example> examples;  ///< Of the first few configs.
};

/// What a report says of the local trials. It reads one race at a time, and keeps no samples.
class TrialSummary {
 public:
  explicit TrialSummary(const Results& results);

  /// From the trials on the winner's kernel source. Null if there are none.
  const Effects* effects(const Winner& winner) const;

  /// Also of problems that have no winner.
  std::vector<Failures> failures() const;

  std::size_t count(const GpuModel& gpu) const;

 private:
  struct Tally {
    std::optional<std::string> source;  ///< Today's, if the op is known.
    std::map<Problem, std::string> winners_sources;
    std::map<Problem, Effects> effects;
    std::map<std::pair<TrialStatus, bool>, Failures> failures;  ///< By cause and staleness.
  };

  static void add(Tally& tally, const GpuModel& gpu, const Race& race);

  std::map<std::pair<GpuModel, Workload>, Tally> tallies_;
  std::map<GpuModel, std::size_t> counts_;
};

}  // namespace vectune
