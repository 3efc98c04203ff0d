#pragma once

#include <chrono>
#include <set>

#include "tuner/families/request.hpp"

namespace vectune {

using Seconds = std::chrono::duration<double>;

/// One of `count` parts of a job, from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// "2/8"
Shard parse_shard(std::string_view text);

/// What to tune, or to look up.
struct Job {
  static constexpr std::size_t max_shapes = 256;

  std::vector<OpPtr> ops;  ///< Of one family. Several if its options list several values.
  std::vector<Dtype> dtypes = {Workload().dtype};
  std::vector<Cache> caches = {Workload().cache};
  bool names_cache = false;     ///< If not, it is about all-rounders where there are any.
  std::vector<Extents> shapes;  ///< Ascending. An op with several axes has none by default.
  std::optional<Seconds> budget;
  SpaceEdits edits;
  std::size_t guesses = 0;    ///< The marks that its file still has from a draft.
  std::set<Problem> skipped;  ///< Left out of `problems`.

  const Op& op(const Workload& workload) const {
    return *ops.at(index_in(ops, workload.op, &Op::key));
  }
  const std::vector<std::string>& axes() const { return ops.front()->axes; }
  std::string describe(const Problem& problem) const {
    return vectune::describe(op(problem.workload).title, problem);
  }
  /// Whether `ops` has every variant, each to be left out where it has no results.
  bool has_any_variant() const { return ops.front()->variant && !ops.front()->variant->is_asked; }
  std::vector<Workload> workloads() const;
  /// Workload by workload, with shapes ascending.
  std::vector<Problem> problems() const;
  /// The problems are dealt out in turn, so that each part has small and large ones.
  Job part(Shard shard) const;
};

/// The job's part of a command line, as typed.
struct JobFlags {
  std::optional<std::string> file;
  OpRequest op;
  std::optional<std::string> kernel;
  std::optional<std::string> compiler_flags;
  DataFlags data;
  std::optional<std::string> dtype;
  std::optional<std::string> cache;
  std::optional<std::string> sizes;
  std::optional<std::string> shapes;
  std::optional<std::string> n;  ///< Sizes or shapes, whichever the op takes.
  std::optional<std::string> budget;
  /// For what compilers make of a user's kernel, and perhaps empty. With none, they are not asked.
  std::optional<std::filesystem::path> cache_folder;
  std::string default_sizes = "2^10..2^28";
  bool any_op_takes_flags =
      false;  ///< Else `compiler_flags` are only for an op that a job defines.
};

bool is_cuda_source(std::string_view path);

/// The defaults, overridden by the job file, overridden by the flags.
Job make_job(const JobFlags& flags, const Templates& templates);

/// Sets `dtype`, `cache`, `sizes`, `shapes` or `budget` from text. Lists are comma-separated.
/// Sizes and shapes need the job's ops.
void set_job_key(Job& job, std::string_view key, std::string_view text);

/// Overrides `job` with a TOML file's keys, and sets its ops from those and `flags`. An error names
/// the file and the line.
void read_job_file(const std::string& path, const Templates& templates, const JobFlags& flags,
                   Job& job);

/// "60s", "500ms", "2m", "1.5h", or a bare number of seconds.
Seconds parse_duration(std::string_view text);

/// Throws bad input if the job has no shape.
void require_shapes(const Job& job);

/// Throws bad input if the job has no shape, or leaves some problem no config on the architecture.
void require_configs(const Job& job, int arch);

}  // namespace vectune
