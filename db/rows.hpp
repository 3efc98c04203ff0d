#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/database.hpp"
#include "tuner/core/record.hpp"

// Records to rows and back. Callers hold the transaction.

namespace vectune {

using RowId = std::int64_t;

/// The SQL condition that a trial has one of these.
std::string has_status(std::span<const TrialStatus> statuses);
/// And that it tells against a winner.
std::string is_failure();

/// The model's ids as a list for `gpu IN (...)`, which may be empty. A model has a row for each bus
/// width that a driver has given it, and so may have several rows for one problem.
std::string gpu_ids(Database& database, const GpuModel& model);
/// Of two races on one problem, whether `race` is the one to answer with.
bool supersedes(const Race& race, const Race& other, std::string_view source);

std::optional<RowId> find_race(Database& database, const std::string& run, std::int64_t sequence);

void insert_run(Database& database, const Run& run);
/// Without its trials. The race's run is already stored.
RowId insert_race(Database& database, const Race& race);
void insert_trials(Database& database, RowId race, const std::vector<Trial>& trials);

std::optional<Run> read_run(Database& database, const std::string& id);
/// By date and id.
std::vector<Run> read_runs(Database& database);
/// Without its trials.
Race read_race(Database& database, RowId id);
std::vector<Trial> read_trials(Database& database, RowId race);

/// From a row that starts with the columns name, arch, sm_count, bus_bits.
GpuModel gpu_from(const SQLite::Statement& row);
/// From a row that starts with the columns op, dtype, cache.
Workload workload_from(const SQLite::Statement& row);

/// The same, and with columns named n and shape.
Problem problem_from(const SQLite::Statement& row);
/// What the column shape holds.
std::string shape_column(const Problem& problem);

/// The first column of every row.
std::vector<RowId> ids_from(SQLite::Statement& rows);

/// The failure for rows that the store cannot have written, as after an edit by hand.
SQLite::Exception damaged(const std::string& cause);

}  // namespace vectune
