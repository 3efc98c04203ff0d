#include "db/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "db/json.hpp"
#include "db/open.hpp"
#include "db/rows.hpp"
#include "db/validate.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

Run run_of(Database& database, const std::string& id) {
  std::optional<Run> run = read_run(database, id);
  if (!run) throw damaged("a race has no run");
  return std::move(*run);
}

/// Gives the stored race the copy's trials if it has none. False if the two contradict each other.
bool reconcile(Database& database, RowId id, const Race& copy) {
  Race stored = read_race(database, id);
  const std::vector<Trial> trials = read_trials(database, id);
  stored.trials = trials.empty() || copy.trials.empty() ? copy.trials : trials;
  // Compared as JSON, in which text is mended as it is in the store.
  if (to_json(stored) != to_json(copy)) return false;
  if (trials.empty()) insert_trials(database, id, copy.trials);
  return true;
}

Error conflict(const std::string& record, const Connection& connection) {
  return bad_input(fmt::format(
      "{} differs from the one in {}: one of them was edited, so keep them in separate databases",
      record, connection.name()));
}

/// `sql` has `{}` for "this problem, on this model". Its own parameters come after that.
template <class... Values>
SQLite::Statement& prepare_at(Database& database, const GpuModel& gpu, const Problem& problem,
                              std::string_view sql, const Values&... values) {
  const std::string condition = fmt::format(
      "problems.gpu IN ({}) AND op = ? AND dtype = ? AND cache = ? AND n = ? AND shape = ?",
      gpu_ids(database, gpu));
  const Workload& workload = problem.workload;
  return database.prepare(fmt::format(fmt::runtime(sql), condition), workload.op,
                          name_of(workload.dtype), name_of(workload.cache),
                          static_cast<std::int64_t>(problem.n), shape_column(problem), values...);
}

/// Of the config's trials on the verdict's model, problem and source that meet an SQL condition.
std::optional<TrialStatus> latest_status(Connection& connection, const Result& verdict,
                                         const Config& config, const std::string& since,
                                         std::string_view condition) {
  std::optional<TrialStatus> status;
  connection.read([&](Database& database) {
    const std::string query = fmt::format(R"(
        SELECT status FROM problems JOIN races ON problem = problems.id JOIN trials ON race = races.id
        WHERE {{}} AND source = ? AND config = ? AND date >= ? AND {}
        ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)",
                                          condition);
    auto& row = prepare_at(database, verdict.run.device.model, verdict.race.problem, query,
                           verdict.race.source, to_string(config), since);
    while (row.executeStep()) status = parse_trial_status(row.getColumn(0).getString());
  });
  return status;
}

}  // namespace

Store::Store(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Store::Store(Store&&) noexcept = default;
Store& Store::operator=(Store&&) noexcept = default;
Store::~Store() = default;

Store Store::open_for_writing(const std::filesystem::path& path) {
  return Store(open_writer(path, migrations()));
}

std::optional<Store> Store::open_for_reading(const std::filesystem::path& path) {
  auto connection = open_reader(path, migrations());
  if (!connection) return std::nullopt;
  return Store(std::move(connection));
}

bool Store::add(const Run& run) {
  validate(run);
  std::optional<Run> stored;
  connection_->write([&](Database& database) {
    stored = read_run(database, run.id);
    if (!stored) insert_run(database, run);
  });
  if (stored && *stored != run) throw conflict("run " + quote(run.id), *connection_);
  return !stored;
}

bool Store::add(const Race& race) {
  validate(race);
  const std::string name = fmt::format("race {} of run {}", race.sequence, quote(race.run_id));
  std::optional<RowId> stored;
  connection_->write([&](Database& database) {
    if (!read_run(database, race.run_id)) throw bad_input(name + " comes before its run");
    stored = find_race(database, race.run_id, race.sequence);
    if (!stored) {
      insert_trials(database, insert_race(database, race), race.trials);
    } else if (!reconcile(database, *stored, race)) {
      throw conflict(name, *connection_);
    }
  });
  return !stored;
}

void Store::atomically(const std::function<void()>& work) {
  connection_->write([&](Database&) { work(); });
}

std::vector<GpuModel> Store::gpus() const {
  std::vector<GpuModel> models;
  connection_->read([&](Database& database) {
    auto& row =
        database.prepare("SELECT name, arch, sm_count, bus_bits FROM gpus ORDER BY 1, 2, 3, 4");
    while (row.executeStep()) models.push_back(gpu_from(row));
  });
  return models;
}

std::vector<Workload> Store::workloads(const GpuModel& gpu) const {
  std::vector<Workload> workloads;
  connection_->read([&](Database& database) {
    auto& row = database.prepare(fmt::format(R"(
        SELECT DISTINCT op, dtype, cache FROM problems
        WHERE gpu IN ({}) AND EXISTS (SELECT 1 FROM races WHERE problem = problems.id AND kind = 'verdict')
        ORDER BY 1, 2, 3)",
                                             gpu_ids(database, gpu)));
    while (row.executeStep()) workloads.push_back(workload_from(row));
  });
  return workloads;
}

std::vector<Result> Store::current(const GpuModel& gpu, const Workload& workload, RaceKind kind,
                                   std::string_view source) const {
  std::vector<Result> results;
  connection_->read([&](Database& database) {
    // Two index probes a size. One ORDER BY over "source = ?" would sort the size's whole history.
    const std::string query = fmt::format(R"(
        SELECT coalesce(
          (SELECT id FROM races WHERE problem = problems.id AND kind = ?1 AND source = ?2
           ORDER BY date DESC, run DESC, sequence DESC LIMIT 1),
          (SELECT id FROM races WHERE problem = problems.id AND kind = ?1
           ORDER BY date DESC, run DESC, sequence DESC LIMIT 1))
        FROM problems WHERE gpu IN ({}) AND op = ?3 AND dtype = ?4 AND cache = ?5 ORDER BY n, shape)",
                                          gpu_ids(database, gpu));
    auto& row = database.prepare(query, name_of(kind), std::string(source), workload.op,
                                 name_of(workload.dtype), name_of(workload.cache));
    while (row.executeStep()) {
      if (row.isColumnNull(0)) continue;
      Race race = read_race(database, row.getColumn(0).getInt64());
      if (!results.empty() && results.back().race.problem == race.problem) {
        if (!supersedes(race, results.back().race, source)) continue;
        results.pop_back();
      }
      Run run = run_of(database, race.run_id);
      results.push_back({std::move(run), std::move(race)});
    }
  });
  std::ranges::sort(results, ShapeOrder(),
                    [](const Result& each) { return each.race.problem.extents(); });
  return results;
}

std::vector<Race> Store::reusable(const Run& run, const Problem& problem,
                                  std::string_view source) const {
  std::vector<Race> races;
  connection_->read([&](Database& database) {
    constexpr std::string_view query = R"(
        SELECT races.id
        FROM problems JOIN races ON problem = problems.id JOIN runs ON runs.id = run
        WHERE {} AND source = ? AND compiler = ? AND method = ?
          AND (kind = 'restart' OR EXISTS (SELECT 1 FROM trials WHERE race = races.id))
        ORDER BY races.date DESC, run DESC, sequence DESC)";
    auto& row = prepare_at(database, run.device.model, problem, query, std::string(source),
                           run.compiler, run.method);
    for (const RowId id : ids_from(row)) {
      Race race = read_race(database, id);
      if (race.kind == RaceKind::restart) break;
      race.trials = read_trials(database, id);
      races.push_back(std::move(race));
    }
  });
  std::ranges::reverse(races);
  return races;
}

std::vector<Config> Store::configs_beside(const Result& verdict) const {
  std::vector<Config> configs;
  connection_->read([&](Database& database) {
    constexpr std::string_view query = R"(
        WITH here AS (
          SELECT races.id FROM problems JOIN races ON problem = problems.id WHERE {} AND source = ?)
        SELECT config FROM standings WHERE race IN here
        UNION SELECT config FROM trials WHERE race IN here AND status != 'ok')";
    auto& row = prepare_at(database, verdict.run.device.model, verdict.race.problem, query,
                           verdict.race.source);
    while (row.executeStep()) configs.push_back(database.config(row.getColumn(0).getString()));
  });
  return configs;
}

std::string Store::next_date(const GpuModel& gpu, const Problem& problem) const {
  std::string date;
  connection_->read([&](Database& database) {
    constexpr std::string_view query = R"(
        SELECT ifnull(strftime('%Y-%m-%dT%H:%M:%fZ', max(date), '+0.001 seconds'), '')
        FROM problems JOIN races ON problem = problems.id WHERE {})";
    auto& row = prepare_at(database, gpu, problem, query);
    while (row.executeStep()) date = row.getColumn(0).getString();
  });
  return date;
}

bool Store::has_failed_since(const Result& verdict) const {
  const Config& winner = verdict.race.standings.front().config;
  return latest_status(*connection_, verdict, winner, verdict.race.date, is_failure()).has_value();
}

std::optional<TrialStatus> Store::last_status(const Result& verdict, const Config& config) const {
  return latest_status(*connection_, verdict, config, "", "TRUE");
}

std::optional<Estimate> Store::ratio(const GpuModel& gpu, const Problem& problem,
                                     const std::string& source, const Config& config,
                                     const Config& base) const {
  std::optional<Estimate> ratio;
  connection_->read([&](Database& database) {
    constexpr std::string_view query = R"(
        SELECT races.id
        FROM problems JOIN races ON problem = problems.id
        JOIN standings AS this ON this.race = races.id JOIN standings AS base ON base.race = races.id
        WHERE {} AND source = ? AND kind IN ('verdict', 'cross', 'all_round')
          AND this.config = ? AND base.config = ?
        ORDER BY base.position = 0 DESC, date DESC, run DESC, sequence DESC LIMIT 1)";
    auto& row =
        prepare_at(database, gpu, problem, query, source, to_string(config), to_string(base));
    for (const RowId id : ids_from(row)) {
      const std::vector<Standing> all = read_race(database, id).standings;
      const Estimate above = all.at(index_in(all, config, &Standing::config)).ratio;
      const Estimate below = all.at(index_in(all, base, &Standing::config)).ratio;
      // Both are against the race's first standing, so the far ends bound their quotient.
      ratio = {above.value / below.value, above.low / below.high, above.high / below.low};
    }
  });
  return ratio;
}

std::vector<LastTrial> Store::last_trials(const GpuModel& gpu, const Workload& workload,
                                          std::string_view source) const {
  std::vector<LastTrial> all;
  connection_->read([&](Database& database) {
    // SQLite takes the other columns from the row that has the maximum.
    const std::string query = fmt::format(
        R"(
        SELECT op, dtype, cache, n, shape, config, status,
               max(printf('%s %s %020d', date, run, sequence))
        FROM problems JOIN races ON problem = problems.id JOIN trials ON race = races.id
        WHERE gpu IN ({}) AND op = ? AND dtype = ? AND source = ?
          AND NOT {}
        GROUP BY n, shape, cache, config)",
        gpu_ids(database, gpu), has_status(transient_statuses));
    auto& row = database.prepare(query, workload.op, name_of(workload.dtype), std::string(source));
    while (row.executeStep()) {
      all.push_back({problem_from(row), database.config(row.getColumn("config").getString()),
                     parse_trial_status(row.getColumn("status").getString())});
    }
  });
  return all;
}

}  // namespace vectune
