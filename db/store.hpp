#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "tuner/core/record.hpp"

namespace vectune {

class Connection;

/// A race with the run it belongs to.
struct Result {
  Run run;
  Race race;
};

struct GpuSummary {
  std::size_t runs = 0;
  std::size_t trials = 0;

  bool operator==(const GpuSummary&) const = default;
};

/// How the latest trial of a config on a problem ended.
struct LastTrial {
  Problem problem;
  Config config;
  TrialStatus status = TrialStatus::ok;

  bool operator==(const LastTrial&) const = default;
};

/// What is known of a race without reading it.
struct RaceEntry {
  std::int64_t sequence = 0;
  Problem problem;
  RaceKind kind = RaceKind::search;
  std::string source;
  std::size_t trials = 0;
};

/// A run with its races, or some of them.
struct RunEntry {
  Run run;
  std::vector<RaceEntry> races;

  std::size_t trials() const;
};

enum class DumpScope {
  everything,
  /// Each problem's latest verdict, cross and all-round race on each kernel source, without trials,
  /// and the whole races in which a winner has failed since, or a finalist on another problem.
  winners,
};

/// Runs and their races in one SQLite database. A record is never changed, only added or removed.
///
/// Of a problem's races of one kind, the current one is the first in this order: measured on
/// today's kernel source, later date, greater run id, greater sequence. Nothing in it depends on
/// when a row was written, so databases merge in any order.
class Store {
 public:
  /// Creates the file and its folder if they are missing, and migrates an older database.
  static Store open_for_writing(const std::filesystem::path& path);
  /// Nothing if there is no such file. Never creates one, and works on a read-only one.
  static std::optional<Store> open_for_reading(const std::filesystem::path& path);
  /// The results in db/shipped/, which are compiled into the program.
  static Store shipped();

  Store(Store&&) noexcept;
  Store& operator=(Store&&) noexcept;
  ~Store();

  /// Each commits before it returns, and says whether the record is new. What is already there is
  /// left as it is, except that a race stored without its trials gains them. Refused: a record that
  /// is not valid, one that differs from the stored one of its identity, and a race before its run.
  bool add(const Run& run);
  bool add(const Race& race);

  /// Commits all that `work` adds, or nothing if it throws.
  void atomically(const std::function<void()>& work);

  /// Every run by date and id, with its races by sequence.
  std::vector<RunEntry> inventory() const;
  /// Removes the entries' races, and those of their runs that are left with none, in one commit.
  /// Races that were added since the inventory stay.
  void remove(const std::vector<RunEntry>& entries);

  /// The models with at least one run, ordered by name.
  std::vector<GpuModel> gpus() const;
  /// One for each of `gpus()`.
  std::vector<GpuSummary> summaries() const;
  /// The workloads with at least one verdict on the model.
  std::vector<Workload> workloads(const GpuModel& gpu) const;

  /// The current race of a kind for each shape, in `ShapeOrder`, without trials.
  std::vector<Result> current(const GpuModel& gpu, const Workload& workload, RaceKind kind,
                              std::string_view source) const;

  /// The races with trials that `run` may reuse: the same model, compiler, method, problem and
  /// source, and after the latest restart. Oldest first.
  std::vector<Race> reusable(const Run& run, const Problem& problem, std::string_view source) const;

  /// The configs that have stood or failed in a race on the verdict's model, problem and source.
  std::vector<Config> configs_beside(const Result& verdict) const;

  /// The first date after all the problem's races on the model. Empty if it has none.
  std::string next_date(const GpuModel& gpu, const Problem& problem) const;

  /// Whether a later trial of the verdict's winner, on the same source, was wrong or crashed.
  bool has_failed_since(const Result& verdict) const;

  /// How the latest trial of `config` ended, on the verdict's model, problem and source.
  std::optional<TrialStatus> last_status(const Result& verdict, const Config& config) const;

  /// The time of `config` over that of `base`, from a race on the model, problem and source in
  /// which both stood: the latest that `base` led, or else the latest.
  std::optional<Estimate> ratio(const GpuModel& gpu, const Problem& problem,
                                const std::string& source, const Config& config,
                                const Config& base) const;

  /// Of each config that was tried on the workload's op and dtype, in any state and at any shape.
  /// Transient failures do not count.
  std::vector<LastTrial> last_trials(const GpuModel& gpu, const Workload& workload,
                                     std::string_view source) const;

  /// Visits the runs by date and id, then the races by their run and sequence. No lock is held
  /// during a call, so a slow visitor keeps no writer waiting. Throws if a race is removed before
  /// its turn.
  void visit(DumpScope scope, const std::function<void(const Run&)>& on_run,
             const std::function<void(const Race&)>& on_race) const;

 private:
  explicit Store(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

}  // namespace vectune
