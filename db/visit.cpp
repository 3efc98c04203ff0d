// The store's records in the order of a dump.

#include <fmt/format.h>

#include <map>

#include "db/connection.hpp"
#include "db/rows.hpp"
#include "db/store.hpp"
#include "tuner/core/error.hpp"
#include "tuner/core/lists.hpp"

namespace vectune {
namespace {

// Each of these gives a race's sequence, whether its trials belong in the dump, and its run.
constexpr const char* all_races = R"(
    SELECT sequence, TRUE, run
    FROM races JOIN runs ON runs.id = run ORDER BY runs.date, run, sequence)";

// Which source is today's is for the reader to say, so each keeps its latest.
constexpr const char* winning_races = R"(
    WITH latest AS (
      SELECT * FROM races AS this
      WHERE kind IN ('verdict', 'cross', 'all_round') AND id = (
        SELECT id FROM races WHERE problem = this.problem AND source = this.source AND kind = this.kind
        ORDER BY date DESC, run DESC, sequence DESC LIMIT 1)),
    failures AS (
      SELECT races.id
      FROM latest
      JOIN standings ON standings.race = latest.id AND standings.position = 0
      JOIN races ON races.problem = latest.problem AND races.source = latest.source
        AND races.date >= latest.date
      JOIN trials ON trials.race = races.id AND trials.config = standings.config
      WHERE latest.kind != 'cross' AND {}
      UNION
      SELECT races.id
      FROM trials
      CROSS JOIN races ON races.id = trials.race
      CROSS JOIN problems AS here ON here.id = races.problem
      WHERE {} AND EXISTS (
        SELECT 1 FROM problems AS other
        JOIN latest ON latest.problem = other.id AND latest.source = races.source
        JOIN standings ON standings.race = latest.id AND standings.config = trials.config
        WHERE (other.gpu, other.op, other.dtype) = (here.gpu, here.op, here.dtype)
          AND other.id != here.id))
    SELECT sequence, races.id IN failures, run
    FROM races JOIN runs ON runs.id = run
    WHERE races.id IN (SELECT id FROM latest UNION SELECT id FROM failures)
    ORDER BY runs.date, run, sequence)";

}  // namespace

void Store::visit(DumpScope scope, const std::function<void(const Run&)>& on_run,
                  const std::function<void(const Race&)>& on_race) const {
  const bool everything = scope == DumpScope::everything;
  struct Stop {
    std::int64_t sequence;
    bool with_trials;
  };
  std::vector<Run> runs;
  std::map<std::string, std::vector<Stop>> stops;  // By run.
  connection_->read([&](Database& database) {
    auto& row = database.prepare(
        everything ? all_races
                   : fmt::format(winning_races, is_failure(), has_status(faulty_statuses)));
    while (row.executeStep()) {
      stops[row.getColumn(2).getString()].push_back(
          {row.getColumn(0).getInt64(), row.getColumn(1).getInt() != 0});
    }
    runs = filtered(read_runs(database),
                    [&](const Run& run) { return everything || stops.contains(run.id); });
  });
  for (const Run& run : runs) on_run(run);
  for (const Run& run : runs) {
    for (const Stop& stop : stops[run.id]) {
      Race race;
      connection_->read([&](Database& database) {
        // A row's id would not do: once the row is removed, another race may get it.
        const std::optional<RowId> id = find_race(database, run.id, stop.sequence);
        if (!id)
          throw run_failed("results were deleted from " + connection_->name() +
                           " while it was read: try again");
        race = read_race(database, *id);
        if (stop.with_trials) race.trials = read_trials(database, *id);
      });
      on_race(race);
    }
  }
}

}  // namespace vectune
