#pragma once

#include "src/session/tuning_run.hpp"

namespace vectune {

struct TuningOptions {
  bool exhaustive = false;
  bool force = false;
  bool no_search = false;
  bool among_gpus = false;  ///< Others tune meanwhile, and their winners will be compared.
  bool all_rounders = false;
  std::uint64_t seed = 0;
  Clock::time_point start;  ///< The budget counts from here.
};

/// How tuning went for one problem.
struct Attempt {
  enum class End { tuned, already_tuned, out_of_time, no_room, all_failed, not_searched };

  Problem problem;
  End end = End::out_of_time;
  std::string detail;  ///< Why it did not fit, or why the first failed config failed.
  std::map<TrialStatus, std::size_t> failures;
  std::size_t candidates = 0;
  std::size_t launches = 0;
  bool covered = false;
  bool cut_short = false;  ///< The budget left it less than the usual effort, so it stays open.
  Seconds searching{};
  Seconds total{};

  bool has_winner() const { return end == End::tuned || end == End::already_tuned; }
};

/// What was attempted on one GPU model.
struct Tuned {
  GpuModel gpu;
  std::vector<Attempt> attempts;
};

/// Tunes each of these problems of the run's job that is not finished yet.
std::vector<Attempt> search_problems(TuningRun& tuning, const std::vector<Problem>& problems,
                                     const TuningOptions& options);

/// Times the winners of other sizes and other GPU models against those of `attempts`, and then
/// chooses their all-rounders if the options ask for that. Last comes `check_winners_everywhere`.
void conclude(TuningRun& tuning, const TuningOptions& options,
              const std::vector<Attempt>& attempts);

}  // namespace vectune
