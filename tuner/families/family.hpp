#pragma once

#include <functional>
#include <map>

#include "tuner/op/op.hpp"

namespace vectune {

/// The flags or job keys that say what to compute, as typed. Lists are comma-separated.
using OpRequest = std::map<std::string, std::string>;

/// A flag, and a key of job files.
struct OpOption {
  std::string key;
  std::string type;  ///< For --help. Empty for a switch.
  std::string help;
  std::string purpose;  ///< What it is for, to tell someone who gives it with another op.
  /// Throws bad input for a value that is wrong whatever the other keys say.
  void (*check)(const std::string& key, const std::string& text) = nullptr;
  std::string only_for;  ///< One of the family's names, if it is not for all.
  bool repeats = false;  ///< As a flag, it may be given again to add to its list.
};

/// A problem of the GPU MODE leaderboard.
struct Board {
  std::string name;  ///< Also of its pattern in templates/gpumode/.
  std::string task;  ///< What a submission computes, in the board's words.
  Workload workload;
  std::uint64_t ranked_size = 0;
};

struct JobFile;

/// A kind of op, and how its ops are asked for. Any member may be left out. The functions throw bad
/// input.
struct Family {
  /// What `op` may say. With "expr" among them, the family takes expressions.
  std::vector<std::string> names;
  std::vector<OpOption> options;
  /// One op for each combination that the options list. None leaves the request to the next family.
  std::vector<OpPtr> (*from_request)(const std::string& name, const OpRequest&,
                                     const Templates&) = nullptr;
  /// Null for a key that is not of this family.
  OpPtr (*from_key)(std::string_view key, const Templates&) = nullptr;
  std::vector<Board> boards;

  // For ops that only a job file can describe.
  std::vector<std::string> job_keys;  ///< A job that has the first is of this family.
  std::string job_purpose;            ///< Names such a job, to someone who has its keys in another.
  std::string key_prefix;
  OpPtr (*from_job)(const JobFile&, const Templates&) = nullptr;
};

}  // namespace vectune
