#pragma once

#include "src/bench/scores.hpp"
#include "src/report/figures.hpp"

namespace vectune {

/// `kernel` is time beyond the memory's that may be arithmetic, access pattern or atomics. With a
/// `miscount` of the bytes there is no telling.
enum class Limit { launch, l2, dram, arithmetic, kernel, neighbours, miscount };

/// "launch", "L2", "DRAM", "arithmetic", "kernel", "neighbours" or "miscount".
std::string name_of(Limit limit);

/// What holds back the best runner of a race.
struct Diagnosis {
  Limit limit = Limit::dram;
  bool nothing_left = false;  ///< No kernel for this problem could be much faster.

  int launches = 1;  ///< In one call.
  double empty_us = 0;
  std::optional<double> read_pass_us;
  std::optional<double> write_pass_us;
  /// What only moving the bytes takes: the slower of the passes together and the copy.
  double moving_us = 0;

  /// Read pass + write pass - empty kernel. Only where that is a measure of DRAM.
  std::optional<double> ceiling_us;
  bool uses_l2 = false;  ///< Whether L2 keeps much of the data from one launch to the next.
};

/// `scores` has a best.
Diagnosis diagnose(const Benchmark& benchmark, const Scores& scores);

PeakShare peak_share(const Benchmark& benchmark, const Score& score);
/// Nothing if the ceiling is not known.
std::optional<double> share_of_ceiling(const Diagnosis& diagnosis, const Score& score);

}  // namespace vectune
