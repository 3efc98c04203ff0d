#pragma once

#include "db/lookup.hpp"
#include "src/job/job.hpp"

namespace vectune {

/// The stored results that a command sees, read with today's ops.
class Results {
 public:
  /// `flags` are those that lead another command to the same results, each after a space.
  /// `local_gpu` gives the model of GPU 0, if there is one.
  Results(const Templates& templates, std::optional<Store> local, bool with_shipped,
          std::string flags = {}, std::function<std::optional<GpuModel>()> local_gpu = {});
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  const Catalog& catalog() const { return catalog_; }
  const std::string& flags() const { return flags_; }
  /// The user's database, or null.
  const Store* local() const { return local_ ? &*local_ : nullptr; }
  Store* local() { return local_ ? &*local_ : nullptr; }

  /// The op that a stored key spells out, or null, and its title, or the key.
  const Op* find_op(const std::string& key) const;
  std::string title_of(const std::string& key) const;

  /// `op` is the workload's. If it is null all are stale. A parameter that is newer than a stored
  /// config takes its default value there. Those from when its job had another number of axes
  /// are left out.
  std::vector<Winner> winners(const Op* op, const GpuModel& gpu, const Workload& workload) const;

  std::vector<Winner> all_rounders(const Op* op, const GpuModel& gpu,
                                   const Workload& workload) const;
  /// What `query` and `export` give for one of the job's workloads: its winners, and if the job
  /// names no cache state, a size's all-rounder in the place of each.
  std::vector<Winner> answers(const Job& job, const GpuModel& gpu, const Workload& workload) const;

  /// Throws `no_result` if there is none at all.
  void require_any() const;

  /// The models that `--gpu` matches. Without it the local GPU, or with none, every model. Throws
  /// `no_result` rather than return none.
  std::vector<GpuModel> choose_gpus(const std::optional<std::string>& pattern) const;

  /// The same, but throws bad input if that leaves a choice.
  GpuModel choose_gpu(const std::optional<std::string>& pattern) const;

  /// The job's. If it stands for any variant, those for which one of `gpus` has results.
  std::vector<Workload> workloads(const Job& job, const std::vector<GpuModel>& gpus) const;

  /// The error for a workload that none of `gpus` has. It says what they do have.
  Error missing(const std::vector<GpuModel>& gpus, const Job& job, const Workload& workload) const;

 private:
  const Templates& templates_;
  std::optional<Store> local_;
  std::optional<Store> shipped_;
  Catalog catalog_;
  std::string flags_;
  std::function<std::optional<GpuModel>()> local_gpu_;
  mutable std::map<std::string, OpPtr> ops_;
};

/// What to warn of in the answer for `shape`: it is stale, from a far size, or from a disturbed
/// GPU.
std::vector<std::string> doubts_about(const Op& op, const Winner& winner, const Extents& shape);

}  // namespace vectune
