#include "db/rows.hpp"

#include <sqlite3.h>

#include <tuple>

#include "db/json.hpp"
#include "db/validate.hpp"
#include "tuner/core/text.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

std::optional<RowId> first_id(SQLite::Statement& rows) {
  if (!rows.executeStep()) return std::nullopt;
  return rows.getColumn(0).getInt64();
}

std::string text(const SQLite::Statement& row, const char* column) {
  return row.getColumn(column).getString();
}

Estimate estimate_from(const SQLite::Statement& row, int first_column) {
  return {row.getColumn(first_column).getDouble(), row.getColumn(first_column + 1).getDouble(),
          row.getColumn(first_column + 2).getDouble()};
}

std::optional<Accuracy> accuracy_from(const SQLite::Statement& row, const char* rms_column,
                                      const char* worst_column) {
  const SQLite::Column rms = row.getColumn(rms_column);
  const SQLite::Column worst = row.getColumn(worst_column);
  if (rms.isNull() && worst.isNull()) return std::nullopt;
  if (!rms.isFloat() || !worst.isFloat()) throw damaged("an accuracy is not two numbers");
  return Accuracy{rms.getDouble(), worst.getDouble()};
}

void bind_accuracy(SQLite::Statement& insert, int first, const std::optional<Accuracy>& accuracy) {
  if (accuracy) {
    insert.bind(first, accuracy->rms);
    insert.bind(first + 1, accuracy->worst);
  } else {
    // A prepared statement would keep the values of the race before.
    insert.bind(first);
    insert.bind(first + 1);
  }
}

RowId intern_gpu(Database& database, const GpuModel& model) {
  const auto id = first_id(database.prepare(
      "SELECT id FROM gpus WHERE name = ? AND arch = ? AND sm_count = ? AND bus_bits = ?",
      model.name, model.arch, model.sm_count, model.bus_bits));
  if (id) return *id;
  database
      .prepare("INSERT INTO gpus (name, arch, sm_count, bus_bits) VALUES (?, ?, ?, ?)", model.name,
               model.arch, model.sm_count, model.bus_bits)
      .exec();
  return database.getLastInsertRowid();
}

RowId intern_problem(Database& database, const std::string& run, const Problem& problem) {
  const auto bound = [&](const char* sql) -> SQLite::Statement& {
    const Workload& workload = problem.workload;
    return database.prepare(sql, run, workload.op, name_of(workload.dtype), name_of(workload.cache),
                            static_cast<std::int64_t>(problem.n), shape_column(problem));
  };
  const auto id = first_id(bound(R"(
      SELECT id FROM problems WHERE gpu = (SELECT gpu FROM runs WHERE id = ?)
        AND op = ? AND dtype = ? AND cache = ? AND n = ? AND shape = ?)"));
  if (id) return *id;
  bound(R"(INSERT INTO problems (gpu, op, dtype, cache, n, shape)
           VALUES ((SELECT gpu FROM runs WHERE id = ?), ?, ?, ?, ?, ?))")
      .exec();
  return database.getLastInsertRowid();
}

void insert_standings(Database& database, RowId race, const std::vector<Standing>& standings) {
  auto& insert = database.prepare(R"(
      INSERT INTO standings (race, position, config, time_us, time_low_us, time_high_us,
                             ratio, ratio_low, ratio_high, blocks_per_sm)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?))");
  int position = 0;
  for (const auto& [config, time, ratio, blocks_per_sm] : standings) {
    SQLite::bind(insert, race, position++, to_string(config), time.value, time.low, time.high,
                 ratio.value, ratio.low, ratio.high, blocks_per_sm);
    insert.exec();
    insert.reset();
  }
}

std::vector<Standing> read_standings(Database& database, RowId race) {
  auto& row = database.prepare(R"(
      SELECT config, time_us, time_low_us, time_high_us, ratio, ratio_low, ratio_high, blocks_per_sm
      FROM standings WHERE race = ? ORDER BY position)",
                               race);
  std::vector<Standing> standings;
  while (row.executeStep()) {
    standings.push_back({database.config(text(row, "config")), estimate_from(row, 1),
                         estimate_from(row, 4), row.getColumn("blocks_per_sm").getInt()});
  }
  return standings;
}

}  // namespace

std::string has_status(std::span<const TrialStatus> statuses) {
  const auto names = mapped(statuses, [](TrialStatus each) { return name_of(each); });
  return "status IN ('" + join(names, "', '") + "')";
}

// Naming the kinds lets the index skip the history.
std::string is_failure() {
  return "races.kind IN ('search', 'playoff', 'cross') AND " + has_status(faulty_statuses);
}

std::string gpu_ids(Database& database, const GpuModel& model) {
  auto& row = database.prepare("SELECT name, arch, sm_count, bus_bits, id FROM gpus WHERE name = ?",
                               model.name);
  std::string ids;
  while (row.executeStep()) {
    if (gpu_from(row) != model) continue;
    ids += (ids.empty() ? "" : ", ") + std::to_string(row.getColumn("id").getInt64());
  }
  return ids;
}

bool supersedes(const Race& race, const Race& other, std::string_view source) {
  const auto rank = [&](const Race& each) {
    return std::tuple(each.source == source, each.date, each.run_id, each.sequence);
  };
  return rank(race) > rank(other);
}

std::optional<RowId> find_race(Database& database, const std::string& run, std::int64_t sequence) {
  return first_id(
      database.prepare("SELECT id FROM races WHERE run = ? AND sequence = ?", run, sequence));
}

void insert_run(Database& database, const Run& run) {
  const Device& device = run.device;
  database
      .prepare(R"(
      INSERT INTO runs (id, gpu, date, memory_bytes, l2_bytes, sm_clock_mhz, memory_clock_mhz,
                        driver, compiler, method, version, spelling)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
               run.id, intern_gpu(database, device.model), run.date,
               static_cast<std::int64_t>(device.memory_bytes),
               static_cast<std::int64_t>(device.l2_bytes), device.sm_clock_mhz,
               device.memory_clock_mhz, device.driver, run.compiler, run.method, run.version,
               run.spelling)
      .exec();
}

RowId insert_race(Database& database, const Race& race) {
  auto& insert = database.prepare(
      R"(
      INSERT INTO races (run, sequence, date, problem, kind, source, scope, warnings,
                         accuracy_rms, accuracy_worst, precise_accuracy_rms, precise_accuracy_worst)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?10, ?11, ?12))",
      race.run_id, race.sequence, race.date, intern_problem(database, race.run_id, race.problem),
      name_of(race.kind), race.source, race.scope, to_json(race.warnings));
  bind_accuracy(insert, 9, race.accuracy);
  bind_accuracy(insert, 11, race.precise_accuracy);
  insert.exec();
  const RowId id = database.getLastInsertRowid();
  insert_standings(database, id, race.standings);
  return id;
}

void insert_trials(Database& database, RowId race, const std::vector<Trial>& trials) {
  auto& insert = database.prepare(R"(
      INSERT INTO trials (race, position, config, status, detail, samples_us)
      VALUES (?, ?, ?, ?, ?, ?))");
  int position = 0;
  for (const Trial& trial : trials) {
    SQLite::bind(insert, race, position++, to_string(trial.config), name_of(trial.status),
                 to_valid_utf8(trial.detail), to_json(trial.samples_us));
    insert.exec();
    insert.reset();
  }
}

std::optional<Run> read_run(Database& database, const std::string& id) {
  auto& row = database.prepare(R"(
      SELECT name, arch, sm_count, bus_bits, runs.*
      FROM runs JOIN gpus ON gpus.id = runs.gpu WHERE runs.id = ?)",
                               id);
  if (!row.executeStep()) return std::nullopt;
  Run run;
  run.id = id;
  run.date = text(row, "date");
  run.device.model = gpu_from(row);
  run.device.memory_bytes = row.getColumn("memory_bytes").getInt64();
  run.device.l2_bytes = row.getColumn("l2_bytes").getInt64();
  run.device.sm_clock_mhz = row.getColumn("sm_clock_mhz").getInt();
  run.device.memory_clock_mhz = row.getColumn("memory_clock_mhz").getInt();
  run.device.driver = text(row, "driver");
  run.compiler = text(row, "compiler");
  run.method = text(row, "method");
  run.version = text(row, "version");
  run.spelling = text(row, "spelling");
  return run;
}

std::vector<Run> read_runs(Database& database) {
  std::vector<Run> runs;
  for (auto& row = database.prepare("SELECT id FROM runs ORDER BY date, id"); row.executeStep();) {
    std::optional<Run> run = read_run(database, text(row, "id"));
    if (!run) throw damaged("a run has no GPU");
    runs.push_back(std::move(*run));
  }
  return runs;
}

Race read_race(Database& database, RowId id) try {
  auto& row = database.prepare(R"(
      SELECT op, dtype, cache, n, shape, races.*
      FROM races JOIN problems ON problems.id = races.problem WHERE races.id = ?)",
                               id);
  if (!row.executeStep()) throw damaged("a race has no problem");
  Race race;
  race.run_id = text(row, "run");
  race.sequence = row.getColumn("sequence").getInt64();
  race.date = text(row, "date");
  race.problem = problem_from(row);
  race.kind = parse_race_kind(text(row, "kind"));
  race.source = text(row, "source");
  race.scope = text(row, "scope");
  race.warnings = parse_warnings(text(row, "warnings"));
  race.accuracy = accuracy_from(row, "accuracy_rms", "accuracy_worst");
  race.precise_accuracy = accuracy_from(row, "precise_accuracy_rms", "precise_accuracy_worst");
  race.standings = read_standings(database, id);
  validate(race);
  return race;
} catch (const Error& error) {
  throw damaged(error.what());
}

std::vector<Trial> read_trials(Database& database, RowId race) try {
  auto& row = database.prepare("SELECT * FROM trials WHERE race = ? ORDER BY position", race);
  std::vector<Trial> trials;
  while (row.executeStep()) {
    trials.push_back({parse_config(text(row, "config")), parse_trial_status(text(row, "status")),
                      text(row, "detail"), parse_samples(text(row, "samples_us"))});
  }
  return trials;
} catch (const Error& error) {
  throw damaged(error.what());
}

GpuModel gpu_from(const SQLite::Statement& row) {
  return {row.getColumn(0).getString(), row.getColumn(1).getInt(), row.getColumn(2).getInt(),
          row.getColumn(3).getInt()};
}

Workload workload_from(const SQLite::Statement& row) try {
  return {row.getColumn(0).getString(), parse_dtype(row.getColumn(1).getString()),
          parse_cache(row.getColumn(2).getString())};
} catch (const Error& error) {
  throw damaged(error.what());
}

Problem problem_from(const SQLite::Statement& row) {
  Problem problem{workload_from(row), static_cast<std::uint64_t>(row.getColumn("n").getInt64())};
  if (const std::string shape = text(row, "shape"); !shape.empty()) {
    for (const std::string& side : split(shape, 'x'))
      problem.shape.push_back(parse_integer(side).value_or(0));
  }
  return problem;
}

std::string shape_column(const Problem& problem) {
  return problem.shape.empty() ? "" : format_shape(problem);
}

std::vector<RowId> ids_from(SQLite::Statement& rows) {
  std::vector<RowId> ids;
  while (rows.executeStep()) ids.push_back(rows.getColumn(0).getInt64());
  return ids;
}

SQLite::Exception damaged(const std::string& cause) { return {cause, SQLITE_CORRUPT}; }

}  // namespace vectune
