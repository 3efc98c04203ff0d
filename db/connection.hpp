#pragma once

#include <functional>
#include <string>

#include "db/database.hpp"

namespace vectune {

/// An open SQLite database. All work on it goes through `attempt`, `read` or `write`, which turn
/// SQLite's exceptions into errors that name the file, the cause and the fix.
class Connection {
 public:
  using Work = std::function<void(Database&)>;

  /// `name` is what messages call the database.
  Connection(const std::string& file, int flags, const std::string& name);

  const std::string& name() const { return name_; }

  void attempt(const Work& work);

  /// Each is one transaction, or a part of the one that is open.
  void read(const Work& work);
  void write(const Work& work);

 private:
  void transact(const char* begin, const Work& work);

  std::string name_;
  Database database_;
};

}  // namespace vectune
