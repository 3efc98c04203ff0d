#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "db/open.hpp"
#include "tests/db/records.hpp"
#include "tuner/core/file.hpp"

namespace vectune {

namespace fs = std::filesystem;

inline std::string bytes_of(const fs::path& path) { return read_file(path, 1 << 26); }

inline std::string fixture(const std::string& name) {
  return bytes_of(VECTUNE_SOURCE_DIR "/tests/db/fixtures/" + name);
}

/// Runs `action` in a child process, where limits and signals cannot harm the other tests.
inline pid_t start_child(const std::function<void()>& action) {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_NO_THROW(action());
    std::cout.flush();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  return child;
}

/// The wait status, which is 0 if every expectation held.
inline int wait_for(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

inline int in_child(const std::function<void()>& action) { return wait_for(start_child(action)); }

class OpenTest : public testing::Test {
 protected:
  void sql(const std::string& script) const {
    SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(script);
  }

  std::string stored() const { return dump_text(Store::open_for_reading(path).value()); }

  void fill() const {
    Store store = Store::open_for_writing(path);
    store.add(make_run("a"));
    store.add(make_race("a", 0));
  }

  void expect_refusal(std::string_view cause) const {
    const std::string before = bytes_of(path);
    EXPECT_TRUE(refused([&] { Store::open_for_reading(path); }, {path.string(), cause}));
    EXPECT_TRUE(refused([&] { Store::open_for_writing(path); }, {path.string(), cause}));
    EXPECT_TRUE(bytes_of(path) == before);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  }

  /// Runs `action` with the folder read-only, and the file too unless `file_mode` says otherwise.
  void without_permission(const std::function<void()>& action, int file_mode = 0444) const {
    constexpr uid_t nobody = 65534;
    fs::permissions(path, static_cast<fs::perms>(file_mode));
    fs::permissions(folder.path(), static_cast<fs::perms>(0555));
    const int status = in_child([&] {
      // Permissions do not bind root.
      ASSERT_TRUE(geteuid() != 0 || setuid(nobody) == 0);
      action();
    });
    fs::permissions(folder.path(), fs::perms::owner_all);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    EXPECT_EQ(status, 0);
  }

  ScratchFolder folder;
  fs::path path = folder / "results.db";
};

}  // namespace vectune
