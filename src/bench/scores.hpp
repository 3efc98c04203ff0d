#pragma once

#include "src/bench/benchmark.hpp"
#include "tuner/stats/steadiness.hpp"

namespace vectune {

/// A runner against the best of its race.
enum class Showing { best, faster, slower, cannot_tell };

/// What the samples say of a runner that did not fail.
struct Score {
  const Runner* runner = nullptr;
  Estimate time_us;
  Steadiness steadiness;
  Estimate ratio{1, 1, 1};  ///< Its time over the best's, from paired samples.
  Showing outcome = Showing::best;
};

/// Points into its benchmark. Empty if all but the copy failed.
struct Scores {
  std::vector<Score> all;

  /// The fastest, other than the copy. These are null if there is none, or if it failed.
  const Score* best() const;
  const Score* of(Runner::Role role) const;
  const Score* of(const Runner& runner) const;
};

Scores scores_of(const Benchmark& benchmark);

bool has_role(const Runner& runner, Runner::Role role);
/// "winner", "default", "given", "user", "copy" or "all-rounder" for each role.
std::vector<std::string> role_names(const Runner& runner);

/// What NVML saw through a race.
struct Conditions {
  int lowest_clock_mhz = 0;  ///< Both are 0 without NVML.
  int highest_clock_mhz = 0;
  int other_processes = 0;  ///< The most at once.
  std::vector<std::string> throttle_reasons;
};

Conditions conditions_of(const Benchmark& benchmark);

}  // namespace vectune
