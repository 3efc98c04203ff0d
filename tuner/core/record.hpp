#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/core/estimate.hpp"
#include "tuner/core/gpu.hpp"
#include "tuner/core/problem.hpp"
#include "tuner/core/trial.hpp"

namespace vectune {

/// One `vectune tune` on one card.
struct Run {
  std::string id;    ///< Random, so that runs from different databases never collide.
  std::string date;  ///< As `utc_now` writes it.
  Device device;
  std::string compiler;  ///< "NVRTC 13.0"
  std::string method;    ///< Names the way of timing. Samples of two methods never mix.
  std::string version;   ///< Of vectune.
  std::string spelling;  ///< The flags that asked for its op, if that has no name.

  bool operator==(const Run&) const = default;
};

enum class RaceKind {
  search,   ///< A round of the search.
  playoff,  ///< The finalists, timed to choose among them.
  verdict,  ///< The finalists, timed after the choice. The first standing is the winner.
  cross,    ///< The finalists of other sizes. The first standing is this size's winner.
  restart,  ///< No samples. A forced run leaves it, and what came before is no longer reused.
  /// As a verdict, but one for each of `all_round_states`, in turn. The first standing is the
  /// all-rounder.
  all_round,
};

RaceKind parse_race_kind(std::string_view text);
std::string name_of(RaceKind kind);

/// How one config did in a race, against the race's first standing.
struct Standing {
  Config config;
  Estimate time_us;
  Estimate ratio;         ///< Its time over the first standing's, from paired samples.
  int blocks_per_sm = 0;  ///< How many of its blocks an SM held at once.

  bool operator==(const Standing&) const = default;
};

/// How far a kernel's results lay from the exact ones, as shares of those results' root mean
/// square.
struct Accuracy {
  double rms = 0;
  double worst = 0;

  bool operator==(const Accuracy&) const = default;
};

/// Configs timed interleaved on one problem. Only times of one race compare directly.
struct Race {
  std::string run_id;
  std::int64_t sequence = 0;  ///< Counts up within the run. With `run_id`, the race's identity.
  std::string date;
  Problem problem;
  RaceKind kind = RaceKind::search;
  std::string source;  ///< Fingerprint of the kernel source.
  std::string scope;   ///< Names the search that it finished, if any.
  std::vector<Trial> trials;
  std::vector<Standing>
      standings;  ///< Of verdict, cross and all-round races, which have at least one.
  std::vector<std::string> warnings;
  std::optional<Accuracy> accuracy;          ///< Of a verdict's winner, where it was measured.
  std::optional<Accuracy> precise_accuracy;  ///< Of the same op without its `--fast-math`.

  bool operator==(const Race&) const = default;
};

/// From heats of one field in several states, each with standings against the same first config:
/// for those that stand in all, the first heat's time and the geometric mean of their ratios.
std::vector<Standing> mean_standings(const std::vector<std::vector<Standing>>& heats);

/// "2026-01-31T12:00:00.000Z", which sorts as text.
std::string utc_now();

/// Sixteen random hex digits.
std::string random_id();

}  // namespace vectune
