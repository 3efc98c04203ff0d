#include "db/connection.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

// Long enough to sit out the import of a large dump by another process.
constexpr int busy_timeout_s = 120;

Error explain(const SQLite::Exception& failure, const std::string& name) {
  const auto message = [&](std::string_view cause, std::string_view fix) {
    return fmt::format("{} {}: {}", name, cause, fix);
  };
  const auto with_detail = [&](std::string_view cause) {
    return fmt::format("{} ({})", cause, failure.what());
  };
  if (failure.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK) {
    return run_failed(message("was left in the middle of a write and is read-only",
                              "open it once as a user who may write to it"));
  }
  switch (failure.getErrorCode() & 0xff) {
    case SQLITE_NOTADB:
      return bad_input(message("is not a database",
                               "name another file with --db; a dump is read by 'db import'"));
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
      return bad_input(
          message(with_detail("is damaged"), "restore it from a copy, or move it away"));
    case SQLITE_READONLY:
      return run_failed(message("is read-only",
                                "make it and its folder writable, or name another file with --db"));
    case SQLITE_CANTOPEN:
      return run_failed(
          message("cannot be opened",
                  "check the permissions of it and its folder, or name another file with --db"));
    case SQLITE_FULL:
      return run_failed(message("cannot grow, because the disk is full",
                                "free some space, or name a file on another disk with --db"));
    case SQLITE_BUSY:
      return run_failed(message(fmt::format("stayed locked for {} s", busy_timeout_s),
                                "close the program that holds it, and try again"));
    default:
      return run_failed(message(with_detail("cannot be read or written"),
                                "check the disk, its free space and your quota"));
  }
}

}  // namespace

Connection::Connection(const std::string& file, int flags, const std::string& name) try
    : name_(name), database_(file, flags, busy_timeout_s * 1000) {
} catch (const SQLite::Exception& failure) {
  throw explain(failure, name);
}

void Connection::attempt(const Work& work) {
  try {
    work(database_);
  } catch (const SQLite::Exception& failure) {
    throw explain(failure, name_);
  }
}

void Connection::read(const Work& work) { transact("BEGIN", work); }

// A transaction that read first could not wait for the write lock: SQLite fails it at once.
void Connection::write(const Work& work) { transact("BEGIN IMMEDIATE", work); }

void Connection::transact(const char* begin, const Work& work) {
  if (sqlite3_get_autocommit(database_.getHandle()) == 0) return attempt(work);
  attempt([&](Database& database) {
    database.exec(begin);
    try {
      work(database);
      database.reset_statements();
      database.exec("COMMIT");
    } catch (...) {
      database.reset_statements();
      // This fails harmlessly where SQLite has already rolled back, as on a full disk.
      sqlite3_exec(database.getHandle(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  });
}

}  // namespace vectune
