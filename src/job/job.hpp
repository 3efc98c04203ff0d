#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tuner/space/rules.hpp"

namespace vectune {

using Seconds = std::chrono::duration<double>;

/// What to tune, or to look up.
struct Job {
  static constexpr std::size_t max_sizes = 256;

  std::string op = "add";
  std::vector<Dtype> dtypes = {Dtype::f16};
  std::vector<Cache> caches = {Cache::cold};
  std::vector<std::uint64_t> sizes;
  std::optional<Seconds> budget;
  SpaceEdits edits;

  std::vector<Workload> workloads() const;
  /// Workload by workload, with sizes ascending.
  std::vector<Problem> problems() const;
};

/// The job's part of a command line, as typed.
struct JobFlags {
  std::optional<std::string> file;
  std::optional<std::string> op;
  std::optional<std::string> dtype;
  std::optional<std::string> cache;
  std::optional<std::string> sizes;
  std::optional<std::string> budget;
};

/// The defaults, overridden by the job file, overridden by the flags.
Job make_job(const JobFlags& flags, const SpaceRules& rules);

/// Sets `op`, `dtype`, `cache`, `sizes` or `budget` from text. Lists are comma-separated.
void set_job_key(Job& job, std::string_view key, std::string_view text);

/// Overrides `job` with a TOML file's keys. An error names the file and the line.
void read_job_file(const std::filesystem::path& path, const SpaceRules& rules, Job& job);

/// "60s", "500ms", "2m", "1.5h", or a bare number of seconds.
Seconds parse_duration(std::string_view text);

/// Throws bad input if the job leaves some problem no config on the architecture.
void require_configs(const Job& job, const SpaceRules& rules, int arch);

}  // namespace vectune
