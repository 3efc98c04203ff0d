#include <sys/resource.h>

#include <latch>
#include <thread>

#include "tests/db/database_file.hpp"

namespace vectune {
namespace {

Race large_race(int sequence) {
  Race race = make_race("a", sequence);
  race.trials.resize(300, {with_block(64), TrialStatus::compile_error, std::string(20'000, 'x')});
  return race;
}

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

}  // namespace
}  // namespace vectune
