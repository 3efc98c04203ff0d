// The store's records as a list and as counts, and their removal.

#include "db/connection.hpp"
#include "db/rows.hpp"
#include "db/store.hpp"
#include "tuner/core/error.hpp"

namespace vectune {
namespace {

std::vector<RaceEntry> race_entries(Database& database, const std::string& run) try {
  auto& row = database.prepare(R"(
      SELECT op, dtype, cache, n, shape, sequence, kind, source,
             (SELECT count(*) FROM trials WHERE race = races.id) AS trials
      FROM races JOIN problems ON problems.id = problem WHERE run = ? ORDER BY sequence)",
                               run);
  std::vector<RaceEntry> entries;
  while (row.executeStep()) {
    entries.push_back({row.getColumn("sequence").getInt64(), problem_from(row),
                       parse_race_kind(row.getColumn("kind").getString()),
                       row.getColumn("source").getString(),
                       static_cast<std::size_t>(row.getColumn("trials").getInt64())});
  }
  return entries;
} catch (const Error& error) {
  throw damaged(error.what());
}

}  // namespace

std::size_t RunEntry::trials() const {
  std::size_t count = 0;
  for (const RaceEntry& race : races) count += race.trials;
  return count;
}

std::vector<RunEntry> Store::inventory() const {
  std::vector<RunEntry> entries;
  connection_->read([&](Database& database) {
    for (Run& run : read_runs(database)) {
      std::vector<RaceEntry> races = race_entries(database, run.id);
      entries.push_back({std::move(run), std::move(races)});
    }
  });
  return entries;
}

std::vector<GpuSummary> Store::summaries() const {
  std::vector<GpuSummary> summaries;
  connection_->read([&](Database& database) {
    auto& row = database.prepare(R"(
        SELECT count(*),
               sum((SELECT count(*) FROM races JOIN trials ON race = races.id WHERE run = runs.id))
        FROM gpus JOIN runs ON gpu = gpus.id GROUP BY gpu ORDER BY name, arch, sm_count, bus_bits)");
    const auto count = [&](int column) -> std::size_t { return row.getColumn(column).getInt64(); };
    while (row.executeStep()) summaries.push_back({count(0), count(1)});
  });
  return summaries;
}

void Store::remove(const std::vector<RunEntry>& entries) {
  connection_->write([&](Database& database) {
    for (const RunEntry& entry : entries) {
      for (const RaceEntry& race : entry.races) {
        const std::optional<RowId> id = find_race(database, entry.run.id, race.sequence);
        if (!id) continue;
        database.prepare("DELETE FROM trials WHERE race = ?", *id).exec();
        database.prepare("DELETE FROM standings WHERE race = ?", *id).exec();
        database.prepare("DELETE FROM races WHERE id = ?", *id).exec();
      }
      database
          .prepare(
              "DELETE FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM races WHERE run = ?1)",
              entry.run.id)
          .exec();
    }
    database.exec(R"(
        DELETE FROM problems WHERE NOT EXISTS (SELECT 1 FROM races WHERE problem = problems.id);
        DELETE FROM gpus WHERE id NOT IN (SELECT gpu FROM runs))");
  });
}

}  // namespace vectune
