#include "db/open.hpp"

#include <SQLiteCpp/Backup.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;

constexpr int application_id = 0x5654554e;  // "VTUN"

/// Whether the file exists. Refuses what SQLite would block on or overwrite.
bool file_exists(const fs::path& path) {
  if (path.empty()) throw bad_input("the database's path is empty: name a file with --db");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return false;
  if (error) {
    throw run_failed(fmt::format("{} cannot be opened ({}): name another file with --db",
                                 path.string(), error.message()));
  }
  if (fs::is_directory(status)) {
    throw bad_input(fmt::format("{} is a folder: name a file with --db, such as {}", path.string(),
                                (path / "results.db").string()));
  }
  // SQLite takes a file of one byte for an empty database.
  if (!fs::is_regular_file(status) || fs::file_size(path, error) == 1) {
    throw bad_input(path.string() + " is not a database: name another file with --db");
  }
  return true;
}

std::unique_ptr<Connection> connect(const fs::path& path, int flags) {
  // With "./" in front, names such as ":memory:" and "file:x" mean nothing special to SQLite.
  return std::make_unique<Connection>(("." / path).string(), flags, path.string());
}

/// Zero for an empty database. Refuses another program's, and a newer one.
std::size_t version_of(Database& database, const std::string& name, Migrations steps) {
  const int owner = database.execAndGet("PRAGMA application_id").getInt();
  const int version = database.execAndGet("PRAGMA user_version").getInt();
  if (owner == 0 && version == 0 &&
      database.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0) {
    return 0;
  }
  if (owner != application_id || version < 1) {
    throw bad_input(name + " is another program's database: name another file with --db");
  }
  if (version > std::ssize(steps)) {
    throw bad_input(
        fmt::format("{} is from a newer vectune (database version {}; this one reads up to {}): "
                    "upgrade vectune, or name another file with --db",
                    name, version, steps.size()));
  }
  return version;
}

bool is_current(Connection& connection, Migrations steps) {
  bool current = false;
  connection.read([&](Database& database) {
    current = version_of(database, connection.name(), steps) == steps.size();
  });
  return current;
}

void migrate(Connection& connection, Migrations steps) {
  connection.write([&](Database& database) {
    // Asked under the write lock, since another process may have migrated in the meantime.
    for (const EmbeddedFile& step : steps.subspan(version_of(database, connection.name(), steps))) {
      database.exec(std::string(step.bytes));
    }
    database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  });
}

std::unique_ptr<Connection> temporary_copy(Connection& original) {
  // With no file name, SQLite keeps the database in memory and spills to a file that it deletes.
  auto copy = std::make_unique<Connection>("", SQLITE_OPEN_READWRITE, original.name());
  original.attempt([&](Database& from) {
    copy->attempt([&](Database& to) {
      const int status = SQLite::Backup(to, from).executeStep();
      if (status != SQLITE_DONE) throw SQLite::Exception(sqlite3_errstr(status), status);
    });
  });
  return copy;
}

}  // namespace

std::unique_ptr<Connection> open_writer(const fs::path& path, Migrations steps) {
  if (!file_exists(path) && path.has_parent_path()) {
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) {
      throw run_failed(
          fmt::format("the folder of {} cannot be created ({}): name another file with --db",
                      path.string(), error.message()));
    }
  }
  auto connection = connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  if (!is_current(*connection, steps)) migrate(*connection, steps);
  connection->attempt([](Database& database) {
    // SQLite opens a protected file for reading without a word.
    if (sqlite3_db_readonly(database.getHandle(), "main") == 1) {
      throw SQLite::Exception("read-only", SQLITE_READONLY);
    }
    database.exec("PRAGMA foreign_keys = ON");
  });
  return connection;
}

std::unique_ptr<Connection> open_reader(const fs::path& path, Migrations steps) {
  if (!file_exists(path)) return nullptr;
  // A read-only connection could not roll back the journal of a writer that was killed.
  auto connection = connect(path, SQLITE_OPEN_READWRITE);
  if (!is_current(*connection, steps)) {
    connection = temporary_copy(*connection);
    migrate(*connection, steps);
  }
  connection->attempt([](Database& database) { database.exec("PRAGMA query_only = ON"); });
  return connection;
}

std::unique_ptr<Connection> open_image(std::string_view bytes) {
  auto connection =
      std::make_unique<Connection>(":memory:", SQLITE_OPEN_READWRITE, "the shipped database");
  connection->attempt([&](Database& database) {
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    const int status = sqlite3_deserialize(database.getHandle(), "main", data, std::ssize(bytes),
                                           std::ssize(bytes), SQLITE_DESERIALIZE_READONLY);
    if (status != SQLITE_OK) throw SQLite::Exception(database.getHandle(), status);
  });
  return connection;
}

}  // namespace vectune
