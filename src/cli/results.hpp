#pragma once

#include "src/cli/commands.hpp"
#include "src/job/kernels.hpp"
#include "tuner/core/error.hpp"

namespace vectune {

/// The stored results that a reading command sees.
class Results {
 public:
  explicit Results(const CommonFlags& common);
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  const Catalog& catalog() const { return catalog_; }
  const std::optional<Store>& own() const { return own_; }

  /// Throws `no_result` if there is none at all.
  void require_any() const;

  /// The models that `--gpu` matches. Without it the local GPU, or with none, every model. Throws
  /// `no_result` rather than return none.
  std::vector<GpuModel> choose_gpus(const std::optional<std::string>& pattern) const;

  /// The same, but throws bad input if that leaves a choice.
  GpuModel choose_gpu(const std::optional<std::string>& pattern) const;

  /// The job's. If it names no K, those K for which one of `gpus` has results.
  std::vector<Workload> workloads(const Job& job, const std::vector<GpuModel>& gpus) const;

  /// The error for a workload that none of `gpus` has. It says what they do have.
  Error missing(const std::vector<GpuModel>& gpus, const Op& op, const Workload& workload) const;

 private:
  std::optional<Store> own_;
  std::optional<Store> shipped_;
  Catalog catalog_;
};

/// "  NAME (sm_90, ...)", a line for each.
std::string list_gpus(const std::vector<GpuModel>& gpus);

/// Warns if the answer for `n` is stale, from a far size, or was measured on a disturbed GPU.
void warn_of_doubts(const Winner& winner, std::uint64_t n);

}  // namespace vectune
