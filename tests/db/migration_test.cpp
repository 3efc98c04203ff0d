#include <thread>

#include "tests/db/database_file.hpp"

namespace vectune {
namespace {

/// A dump without its header.
std::string records_of(const std::string& dump) { return dump.substr(dump.find('\n')); }

class OldFiles : public OpenTest {
 protected:
  /// A version's database and its dump hold the same, and all of it.
  void expect_whole(const std::string& version, const ImportCounts& counts) const {
    sql(fixture(version + ".sql"));
    Store imported = Store::open_for_writing(folder / "imported.db");
    EXPECT_EQ(import_text(imported, fixture(version + ".jsonl")), counts);
    EXPECT_EQ(records_of(dump_text(imported)), records_of(fixture(version + ".jsonl")));
    EXPECT_EQ(stored(), dump_text(imported));
  }
};

TEST_F(OldFiles, Version1DatabasesAndDumpsStillOpen) {
  expect_whole("v1", {2, 4, 2, 4});
  fill();
  Database database(path);
  auto& row = database.prepare("SELECT config FROM winners WHERE gpu = 'Fixture B' AND n = 1024");
  ASSERT_TRUE(row.executeStep());
  EXPECT_EQ(row.getColumn(0).getString(), "kernel=plain,block=512");
}

TEST_F(OldFiles, Version2DatabasesAndDumpsStillOpen) { expect_whole("v2", {2, 4, 2, 4}); }

TEST_F(OldFiles, Version3DatabasesAndDumpsStillOpen) {
  expect_whole("v3", {1, 6, 1, 6});
  EXPECT_EQ(Database(path).execAndGet("SELECT count(*) FROM all_rounders").getInt(), 4);
}

TEST_F(OldFiles, Version4DatabasesAndDumpsStillOpen) {
  expect_whole("v4", {1, 6, 1, 6});
  const char* query = "SELECT config FROM winners WHERE shape = '4096x16'";
  EXPECT_EQ(Database(path).execAndGet(query).getString(), "kernel=plain,block=128");
}

TEST_F(OldFiles, Version5DatabasesAndDumpsStillOpen) {
  expect_whole("v5", {1, 6, 1, 6});
  EXPECT_EQ(Database(path).execAndGet("SELECT spelling FROM runs").getString(),
            "--expr 'total = left + right'");
}

TEST_F(OldFiles, MigratingKeepsTheReferencesAndAUsersViews) {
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

TEST_F(OldFiles, AVersion1DatabaseIsReadWholeAndLeftAsItIs) {
  sql(fixture("v1.sql"));
  const std::string before = bytes_of(path);
  // Read now: the unprivileged user may not reach the checkout.
  const std::string records = records_of(fixture("v1.jsonl"));
  const auto expect_records = [&] { EXPECT_EQ(records_of(stored()), records); };
  expect_records();
  for (const int file_mode : {0444, 0666}) without_permission(expect_records, file_mode);
  without_permission([&] {
    EXPECT_TRUE(fails([&] { Store::open_for_writing(path); }, ErrorKind::failed, {"read-only"}));
  });
  EXPECT_TRUE(bytes_of(path) == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(OldFiles, ProcessesThatMigrateAVersion1DatabaseAtOnceLoseNothing) {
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
