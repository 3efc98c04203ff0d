#include "db/open.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <latch>
#include <thread>

#include "tests/db/records.hpp"
#include "tuner/core/file.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;

std::string bytes_of(const fs::path& path) { return read_file(path, 1 << 26); }

std::string fixture(const std::string& name) {
  return bytes_of(VECTUNE_SOURCE_DIR "/tests/db/fixtures/" + name);
}

/// A dump without its header.
std::string records_of(const std::string& dump) { return dump.substr(dump.find('\n')); }

/// Runs `action` in a child process, where limits and signals cannot harm the other tests.
pid_t start_child(const std::function<void()>& action) {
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
int wait_for(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

int in_child(const std::function<void()>& action) { return wait_for(start_child(action)); }

Race large_race(int sequence) {
  Race race = make_race("a", sequence);
  race.trials.resize(300, {with_block(64), TrialStatus::compile_error, std::string(20'000, 'x')});
  return race;
}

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

TEST_F(OpenTest, OnlyAWriterCreatesTheFileAndItsFolder) {
  path = folder / "new/deep/results.db";
  EXPECT_FALSE(Store::open_for_reading(path));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  fill();
  EXPECT_EQ(Store::open_for_reading(path).value().gpus().size(), 1);
}

TEST_F(OpenTest, NamesThatSQLiteKnowsAreOrdinaryFiles) {
  const int status = in_child([&] {
    fs::current_path(folder.path());
    for (const char* name : {":memory:", "file:a?mode=memory"}) {
      Store::open_for_writing(name);
      EXPECT_TRUE(fs::exists(name)) << name;
    }
  });
  EXPECT_EQ(status, 0);
}

TEST_F(OpenTest, AnEmptyFileIsAnEmptyStore) {
  write_file(path, "");
  EXPECT_TRUE(Store::open_for_reading(path).value().gpus().empty());
  EXPECT_EQ(fs::file_size(path), 0);
  fill();
  EXPECT_EQ(Store::open_for_reading(path).value().gpus().size(), 1);
}

TEST_F(OpenTest, RefusesAFileThatIsNoDatabase) {
  for (const std::string& content : {std::string("\n"), std::string("hi"), fixture("v1.jsonl")}) {
    write_file(path, content);
    expect_refusal("is not a database");
  }
}

TEST_F(OpenTest, RefusesAnotherProgramsDatabase) {
  sql("CREATE TABLE runs (distance)");
  expect_refusal("another program's");
  sql("PRAGMA user_version = 1");
  expect_refusal("another program's");
}

TEST_F(OpenTest, RefusesANewerDatabase) {
  fill();
  sql("PRAGMA user_version = 999");
  expect_refusal("upgrade vectune");
}

TEST_F(OpenTest, RefusesADatabaseCutShort) {
  fill();
  fs::resize_file(path, fs::file_size(path) / 2);
  expect_refusal("damaged");
}

TEST_F(OpenTest, RefusesAPathThatCannotBeADatabase) {
  EXPECT_TRUE(refused([&] { Store::open_for_reading(folder.path()); }, {"is a folder"}));
  EXPECT_TRUE(refused([&] { Store::open_for_writing(folder.path()); }, {"is a folder"}));
  EXPECT_TRUE(refused([&] { Store::open_for_writing(""); }, {"empty"}));
  write_file(path, "");
  EXPECT_TRUE(fails([&] { Store::open_for_writing(path / "below.db"); }, ErrorKind::failed,
                    {"below.db", "cannot be created"}));
}

TEST_F(OpenTest, RowsEditedByHandAreReportedAsDamage) {
  for (const char* edit : {"DELETE FROM standings", "UPDATE standings SET config = 'a=1;'",
                           "UPDATE trials SET samples_us = '[1,'", "DROP TABLE trials",
                           "UPDATE races SET accuracy_rms = 1",
                           "UPDATE races SET accuracy_rms = 'x', accuracy_worst = 1",
                           "UPDATE races SET accuracy_rms = -1, accuracy_worst = 1"}) {
    fs::remove(path);
    fill();
    sql(edit);
    EXPECT_TRUE(refused([&] { stored(); }, {path.string(), "damaged"})) << edit;
  }
}

TEST_F(OpenTest, AReadOnlyDatabaseCanBeReadButNotWritten) {
  fill();
  const std::string before = stored();
  for (const int file_mode : {0444, 0666}) {
    without_permission(
        [&] {
          EXPECT_EQ(stored(), before);
          EXPECT_TRUE(fails([&] { Store::open_for_writing(path).add(make_run("b")); },
                            ErrorKind::failed, {path.string(), "read-only"}));
          EXPECT_TRUE(fails([&] { Store::open_for_writing(folder / "new.db"); }, ErrorKind::failed,
                            {"new.db", "permissions"}));
        },
        file_mode);
  }
}

TEST_F(OpenTest, AWriteThatDoesNotFitLosesNothing) {
  fill();
  const std::string before = stored();
  const int status = in_child([&] {
    const rlimit limit{fs::file_size(path), fs::file_size(path)};
    std::signal(SIGXFSZ, SIG_IGN);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    EXPECT_TRUE(fails([&] { Store::open_for_writing(path).add(large_race(1)); }, ErrorKind::failed,
                      {path.string(), "free space"}));
  });
  EXPECT_EQ(status, 0);
  EXPECT_EQ(stored(), before);
}

TEST_F(OpenTest, AFullDiskIsNamed) {
  const auto overfill = [](SQLite::Database& database) {
    database.exec("PRAGMA max_page_count = 1; CREATE TABLE filler AS SELECT zeroblob(99999)");
  };
  EXPECT_TRUE(fails([&] { open_writer(path, migrations())->write(overfill); }, ErrorKind::failed,
                    {path.string(), "disk is full"}));
}

TEST_F(OpenTest, AReaderRecoversFromAKilledWriter) {
  fill();
  const std::string before = stored();
  const auto size = fs::file_size(path);
  const int status = in_child([&] {
    Store store = Store::open_for_writing(path);
    store.atomically([&] {
      store.add(large_race(1));  // More than SQLite's cache, so that it reaches the file.
      std::raise(SIGKILL);
    });
  });
  ASSERT_TRUE(WIFSIGNALED(status));
  ASSERT_GT(fs::file_size(path), size);
  without_permission(
      [&] { EXPECT_TRUE(fails([&] { stored(); }, ErrorKind::failed, {"middle of a write"})); });
  EXPECT_EQ(stored(), before);
  EXPECT_EQ(SQLite::Database(path).execAndGet("PRAGMA integrity_check").getString(), "ok");
}

TEST_F(OpenTest, WritersThatCreateOneFileAtOnceAllFinish) {
  constexpr int writers = 8;
  constexpr int races = 3;
  path = folder / "new/results.db";
  std::latch start(writers + 1);
  std::vector<std::jthread> threads;
  const auto write = [&] {
    const std::string id = random_id();
    start.arrive_and_wait();
    Store store = Store::open_for_writing(path);
    store.add(make_run(id));
    for (int i = 0; i < races; ++i) store.add(make_race(id, i));
  };
  threads.reserve(writers);
  for (int i = 0; i < writers; ++i) threads.emplace_back([&] { EXPECT_NO_THROW(write()); });
  start.arrive_and_wait();
  for (int i = 0; i < 20; ++i) {
    const auto reader = Store::open_for_reading(path);
    if (!reader) continue;
    EXPECT_NO_THROW(dump_text(*reader));
  }
  threads.clear();
  EXPECT_THAT(Store::open_for_reading(path).value().summaries(),
              testing::ElementsAre(GpuSummary{writers, std::size_t{2} * writers * races}));
}

TEST_F(OpenTest, ADumpInProgressKeepsNoWriterWaiting) {
  fill();
  Store writer = Store::open_for_writing(path);
  Store::open_for_reading(path).value().visit(
      DumpScope::everything, [](const auto&) {},
      [&](const Race&) { writer.add(make_race("a", 1)); });
  EXPECT_EQ(writer.summaries().at(0).trials, 4);
}

TEST_F(OpenTest, Version1DatabasesAndDumpsStillOpen) {
  sql(fixture("v1.sql"));
  Store imported = Store::open_for_writing(folder / "imported.db");
  EXPECT_EQ(import_text(imported, fixture("v1.jsonl")), (ImportCounts{2, 4, 2, 4}));
  EXPECT_EQ(stored(), dump_text(imported));
  fill();
  Database database(path);
  auto& row = database.prepare("SELECT config FROM winners WHERE gpu = 'Fixture B' AND n = 1024");
  ASSERT_TRUE(row.executeStep());
  EXPECT_EQ(row.getColumn(0).getString(), "kernel=plain,block=512");
}

TEST_F(OpenTest, Version2DatabasesAndDumpsStillOpen) {
  sql(fixture("v2.sql"));
  Store imported = Store::open_for_writing(folder / "imported.db");
  EXPECT_EQ(import_text(imported, fixture("v2.jsonl")), (ImportCounts{2, 4, 2, 4}));
  EXPECT_EQ(records_of(dump_text(imported)), records_of(fixture("v2.jsonl")));
  EXPECT_EQ(stored(), dump_text(imported));
}

TEST_F(OpenTest, Version3DatabasesAndDumpsStillOpen) {
  sql(fixture("v3.sql"));
  Store imported = Store::open_for_writing(folder / "imported.db");
  EXPECT_EQ(import_text(imported, fixture("v3.jsonl")), (ImportCounts{1, 6, 1, 6}));
  EXPECT_EQ(records_of(dump_text(imported)), records_of(fixture("v3.jsonl")));
  EXPECT_EQ(stored(), dump_text(imported));
  EXPECT_EQ(Database(path).execAndGet("SELECT count(*) FROM all_rounders").getInt(), 4);
}

TEST_F(OpenTest, Version4DatabasesAndDumpsStillOpen) {
  sql(fixture("v4.sql"));
  Store imported = Store::open_for_writing(folder / "imported.db");
  EXPECT_EQ(import_text(imported, fixture("v4.jsonl")), (ImportCounts{1, 6, 1, 6}));
  EXPECT_EQ(records_of(dump_text(imported)), records_of(fixture("v4.jsonl")));
  EXPECT_EQ(stored(), dump_text(imported));
  const char* query = "SELECT config FROM winners WHERE shape = '4096x16'";
  EXPECT_EQ(Database(path).execAndGet(query).getString(), "kernel=plain,block=128");
}

TEST_F(OpenTest, Version5DatabasesAndDumpsStillOpen) {
  sql(fixture("v5.sql"));
  Store imported = Store::open_for_writing(folder / "imported.db");
  EXPECT_EQ(import_text(imported, fixture("v5.jsonl")), (ImportCounts{1, 6, 1, 6}));
  EXPECT_EQ(records_of(dump_text(imported)), records_of(fixture("v5.jsonl")));
  EXPECT_EQ(stored(), dump_text(imported));
  EXPECT_EQ(Database(path).execAndGet("SELECT spelling FROM runs").getString(),
            "--expr 'total = left + right'");
}

TEST_F(OpenTest, MigratingKeepsTheReferencesAndAUsersViews) {
  sql(fixture("v3.sql"));
  sql("CREATE VIEW mine AS SELECT n FROM problems JOIN winners USING (n)");
  const std::string before = stored();
  Store::open_for_writing(path);
  EXPECT_EQ(stored(), before);
  Database database(path);
  EXPECT_EQ(database.execAndGet("SELECT count(*) FROM pragma_foreign_key_check").getInt(), 0);
  EXPECT_EQ(database.execAndGet("SELECT max(n) FROM mine").getInt(), 1024);
  EXPECT_EQ(database.execAndGet("SELECT shape FROM all_rounders").getString(), "1024");
}

TEST_F(OpenTest, AVersion1DatabaseIsReadWholeAndLeftAsItIs) {
  sql(fixture("v1.sql"));
  const std::string before = bytes_of(path);
  // Read now: the unprivileged user may not reach the checkout.
  const std::string records = records_of(fixture("v1.jsonl"));
  const auto expect_whole = [&] { EXPECT_EQ(records_of(stored()), records); };
  expect_whole();
  for (const int file_mode : {0444, 0666}) without_permission(expect_whole, file_mode);
  without_permission([&] {
    EXPECT_TRUE(fails([&] { Store::open_for_writing(path); }, ErrorKind::failed, {"read-only"}));
  });
  EXPECT_TRUE(bytes_of(path) == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(OpenTest, ProcessesThatMigrateAVersion1DatabaseAtOnceLoseNothing) {
  sql(fixture("v1.sql"));
  Store expected = Store::open_for_writing(folder / "expected.db");
  import_text(expected, fixture("v1.jsonl"));
  const auto add_to = [](Store& store, const char* id) {
    store.add(make_run(id));
    store.add(with_accuracy(make_race(id, 0)));
  };
  std::vector<pid_t> children;
  for (const char* id : {"a", "b", "c", "d"}) {
    add_to(expected, id);
    children.push_back(start_child([&] {
      std::raise(SIGSTOP);
      EXPECT_THAT(stored(), testing::HasSubstr("Fixture B"));
      Store store = Store::open_for_writing(path);
      add_to(store, id);
    }));
    ASSERT_GT(children.back(), 0);
    waitpid(children.back(), nullptr, WUNTRACED);
  }
  {
    // While the lock is held, every child finds version 1 and sets out to migrate it.
    SQLite::Database holder(path, SQLite::OPEN_READWRITE);
    holder.exec("BEGIN IMMEDIATE");
    for (const pid_t child : children) kill(child, SIGCONT);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  for (const pid_t child : children) EXPECT_EQ(wait_for(child), 0);
  EXPECT_EQ(stored(), dump_text(expected));
}

class MigrationTest : public OpenTest {
 protected:
  MigrationTest() {
    sql(fixture("v1.sql"));
    before = bytes_of(path);
    steps.push_back({"next.sql", "ALTER TABLE runs ADD COLUMN host TEXT DEFAULT 'unknown'"});
  }

  static void expect_migrated(Connection& connection) {
    connection.read([](SQLite::Database& database) {
      EXPECT_EQ(database.execAndGet("SELECT count(host) FROM runs").getInt(), 2);
    });
  }

  std::string before;
  std::vector<EmbeddedFile> steps{migrations().begin(), migrations().end()};
};

TEST_F(MigrationTest, AWriterMigratesOnce) {
  expect_migrated(*open_writer(path, steps));
  expect_migrated(*open_writer(path, steps));
  expect_refusal("newer vectune");
}

TEST_F(MigrationTest, AReaderMigratesACopy) {
  expect_migrated(*open_reader(path, steps));
  without_permission([&] { expect_migrated(*open_reader(path, steps)); });
  EXPECT_TRUE(bytes_of(path) == before);
}

TEST_F(MigrationTest, AFailedStepUndoesThoseBeforeIt) {
  steps.push_back({"broken.sql", "DROP TABLE missing"});
  EXPECT_TRUE(refused([&] { open_writer(path, steps); }, {path.string()}));
  EXPECT_TRUE(bytes_of(path) == before);
}

}  // namespace
}  // namespace vectune
