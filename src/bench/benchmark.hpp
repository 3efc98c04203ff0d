#pragma once

#include "src/session/tuning_run.hpp"
#include "tuner/families/user_kernel.hpp"
#include "tuner/inspect/findings.hpp"

namespace vectune {

/// What `bench` races beside the winner, the default and a copy.
struct Extras {
  std::vector<Config> configs;  ///< Complete ones.
  std::optional<UserKernel> kernel;
};

struct Runner {
  enum class Role { winner, default_config, given, user, copy, all_rounder };

  std::vector<Role> roles;  ///< One config can be the winner, the default and a given one.
  Config config;            ///< Empty for the copy.
  Trial trial;              ///< Sample i of each runner is from the same round.
  /// What its code shows, for a kernel of the user's.
  std::vector<Finding> findings;
};

/// One interleaved race on one problem.
struct Benchmark {
  OpPtr op;
  Problem problem;
  Device device;
  std::vector<Runner> runners;
  std::string result_flags;  ///< For the commands that its report prints.
  /// Each runner's samples are in order of time, in this many equal parts on other arrays.
  int allocations = 1;

  /// From the same race: an empty kernel, one that only reads the inputs, and one that only writes
  /// the outputs. A pass is empty if the op has no such arrays.
  std::vector<double> empty_us;
  std::vector<double> read_pass_us;
  std::vector<double> write_pass_us;

  std::vector<Health> health;  ///< Before the race, and after each part of it.
  double timer_step_us = 0;    ///< Of one sample.
};

/// The problem must have a stored winner. Nothing is stored. Throws `NoRoom` if it does not fit.
Benchmark run_benchmark(TuningRun& tuning, const Problem& problem, const Extras& extras);

}  // namespace vectune
