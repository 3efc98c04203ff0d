#pragma once

// Each command takes its flags as typed, prints, and returns the exit status.

#include "src/export/choice.hpp"

namespace vectune {

struct CommonFlags {
  std::optional<std::string> db;
  std::optional<std::string> templates;
  bool no_shipped = false;
  bool json = false;
};

struct DeviceFlags {
  int index = 0;
  std::uint64_t seed = 0;
  std::string timeout = "5s";
  // Only `tune` has these.
  bool force = false;
  int idle_processes = 0;
};

struct InitFlags {
  std::string file;
  std::optional<std::string> kernel;
  std::optional<std::string> compiler_flags;
  std::optional<std::string> output;
  bool force = false;
};
int run_init(const CommonFlags& common, const InitFlags& flags);

struct TuneFlags {
  JobFlags job;
  DeviceFlags device;
  bool exhaustive = false;
  bool no_search = false;
  bool dry_run = false;
  bool every_device = false;
  std::optional<std::string> shard;
};
int run_tune(const CommonFlags& common, const TuneFlags& flags);

struct BenchFlags {
  JobFlags job;
  DeviceFlags device;
  std::vector<std::string> configs;
  int block = 0;
  std::optional<std::string> grid;
};
int run_bench(const CommonFlags& common, const BenchFlags& flags);

struct InspectFlags {
  JobFlags job;  ///< Its file may also be source, PTX or built code.
  std::optional<std::string> gpu;
  std::optional<std::string> n;
  std::optional<std::string> config;
  std::optional<std::string> arch;
  std::optional<std::string> against;
  int block = 0;
  bool ptx = false;
  bool sass = false;
};
int run_inspect(const CommonFlags& common, const InspectFlags& flags);

struct QueryFlags {
  JobFlags job;
  std::string n;
  std::optional<std::string> gpu;
  std::size_t top = 0;
};
int run_query(const CommonFlags& common, const QueryFlags& flags);

struct CompareFlags {
  JobFlags job;
  std::string first;
  std::string second;
};
int run_compare(const CommonFlags& common, const CompareFlags& flags);

struct ExportFlags : ExportRequest {
  JobFlags job;
  std::optional<std::string> output;
};
int run_export(const CommonFlags& common, const ExportFlags& flags);

int run_report(const CommonFlags& common, const std::optional<std::string>& output);

int run_devices(const CommonFlags& common);

struct ReplayFlags {
  std::string file;
  std::size_t candidates = 0;
  std::size_t launches = 0;
  std::uint64_t seed = 0;
};
int run_replay(const CommonFlags& common, const ReplayFlags& flags);

struct DumpFlags {
  std::optional<std::string> output;
  std::string format = "jsonl";
  bool winners = false;
};
struct DeleteFlags {
  JobFlags job;
  std::optional<std::string> gpu;
  std::vector<std::string> runs;
  bool stale = false;
  bool yes = false;
  bool dry_run = false;
};
int run_db_list(const CommonFlags& common, bool by_run);
int run_db_delete(const CommonFlags& common, const DeleteFlags& flags);
int run_db_dump(const CommonFlags& common, const DumpFlags& flags);
int run_db_import(const CommonFlags& common, const std::string& file);
int run_db_merge(const CommonFlags& common, const std::vector<std::string>& files);

/// Parses the command line and runs its command.
int run_command_line(int argc, char** argv);

}  // namespace vectune
