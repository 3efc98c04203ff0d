#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

#include <string>
#include <unordered_map>

#include "tuner/core/config.hpp"

namespace vectune {

/// SQLite's database, which remembers what it has parsed. Without that, parsing SQL and configs is
/// most of a lookup.
class Database : public SQLite::Database {
 public:
  using SQLite::Database::Database;

  /// The statement with its parameters bound. The next call with the same SQL takes it over.
  template <class... Values>
  SQLite::Statement& prepare(const std::string& sql, const Values&... values) {
    SQLite::Statement& statement = statements_.try_emplace(sql, *this, sql).first->second;
    statement.tryReset();
    if constexpr (sizeof...(values) > 0) SQLite::bind(statement, values...);
    return statement;
  }

  /// A statement with rows left to read would keep the file locked.
  void reset_statements() {
    for (auto& [sql, statement] : statements_) statement.tryReset();
  }

  const Config& config(const std::string& text) {
    const auto found = configs_.find(text);
    if (found != configs_.end()) return found->second;
    return configs_.emplace(text, parse_config(text)).first->second;
  }

 private:
  std::unordered_map<std::string, SQLite::Statement> statements_;
  std::unordered_map<std::string, Config> configs_;
};

}  // namespace vectune
