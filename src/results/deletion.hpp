#pragma once

#include "src/results/results.hpp"

namespace vectune {

/// Which results are meant: those that pass every part that is set.
struct ResultFilter {
  std::optional<GpuModel> gpu;
  std::vector<std::string> runs;
  std::vector<std::string> ops;  ///< Keys.
  std::vector<Dtype> dtypes;
  std::vector<Cache> caches;
  bool only_stale = false;
  std::vector<OpPtr> job_ops;  ///< They tell what is stale where a key cannot.

  /// By its GPU, ops, dtypes and states.
  bool takes(const GpuModel& model, const Workload& workload) const;
};

struct Deletion {
  std::vector<RunEntry> runs;       ///< Each with the races that go.
  std::size_t whole_runs = 0;       ///< How many of them are left with no race, and so go too.
  bool takes_other_states = false;  ///< For the sake of an all-rounder.
  /// Ops that stay because there is no telling whether they are stale.
  std::set<std::string> unjudged;
};

/// What goes of `stored`, which is the inventory of the local results. An all-rounder goes whole.
Deletion plan_deletion(const Results& results, const std::vector<RunEntry>& stored,
                       const ResultFilter& filter);

/// Whether the filter names results that come with the program.
bool names_shipped(const ResultFilter& filter);

/// The id that is `start`, or the only one that begins with it. Throws if there is no such run.
std::string find_run(const std::vector<RunEntry>& stored, const std::string& start);

/// The keys of the stored ops that have `name` as their title or key, however it is spaced.
std::vector<std::string> find_stored_ops(const Results& results,
                                         const std::vector<RunEntry>& stored,
                                         const std::string& name);

}  // namespace vectune
