#include "db/dump.hpp"

#include <rapidcheck.h>

#include <cmath>
#include <fstream>

#include "tests/db/records.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using DumpTest = WithStores;

std::vector<Race> races_of(const Store& store) {
  std::vector<Race> races;
  store.visit(
      DumpScope::everything, [](const Run&) {}, [&](const Race& race) { races.push_back(race); });
  return races;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// Four lines: the header, a run, a verdict and the end.
std::string small_dump(Store store) {
  store.add(make_run("a"));
  store.add(with_accuracy(make_race("a", 0)));
  return dump_text(store);
}

TEST_F(DumpTest, AnyTextAndAnyTimeSurviveTheRoundTrip) {
  std::vector<Race> races;
  const auto add_any_race = [&] {
    const auto text = rc::gen::map(
        rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(
            rc::gen::element<std::string>("'", "\"", "\n", "\r", "\\", "</script>", "*/", "=",
                                          ";--", "\xC2\xB5", "7", std::string(1, '\0')))),
        [](const std::vector<std::string>& pieces) { return join(pieces, ""); });
    const double time = std::ldexp(*rc::gen::inRange(1, 1 << 30) / 7.0, *rc::gen::inRange(-99, 99));
    const auto run = make_run(random_id(), {*text, 90, 1, 0});
    Race race = make_race(run.id, 0);
    race.problem.workload.op = *text;
    race.warnings = {*text, *text};
    race.trials[0] = {with_block(1), TrialStatus::ok, *text, std::vector<double>(300, time)};
    race.standings[0].time_us = {time, time / 3, time * 3};
    race.accuracy = {time, time * 3};
    store.add(run);
    store.add(race);
    RC_ASSERT(store.reusable(run, race.problem, today).back().problem == race.problem);
    races.push_back(race);
  };
  store.atomically([&] { EXPECT_TRUE(rc::check(add_any_race)); });
  Store copy = new_store();
  import_text(copy, dump_text(store));
  EXPECT_THAT(races_of(copy), testing::UnorderedElementsAreArray(races));
  EXPECT_EQ(copy.summaries(), store.summaries());
}

TEST_F(DumpTest, EachAccuracyMayBePresentZeroOrAbsent) {
  std::vector<Race> races = {with_accuracy(make_race("a", 0, 1)), make_race("a", 1, 2),
                             make_race("a", 2, 3), make_race("a", 3, 4)};
  races[2].accuracy = {0, -0.0};
  races[3].precise_accuracy = {1, 2};
  store.add(make_run("a"));
  for (Race& race : races) {
    race.trials.clear();
    EXPECT_TRUE(store.add(race));
    EXPECT_FALSE(store.add(race));
  }
  for (const DumpScope scope : {DumpScope::everything, DumpScope::winners}) {
    Store copy = new_store();
    import_text(copy, dump_text(store, scope));
    EXPECT_EQ(races_of(copy), races);
  }
}

TEST_F(DumpTest, ALogCutInsideACharacterCanBeDumpedAndImported) {
  Race race = make_race("a", 0);
  race.trials[1].detail = "expected \xE2\x80";
  store.add(make_run("a"));
  store.add(race);
  EXPECT_FALSE(store.add(race));
  EXPECT_EQ(import_text(store, dump_text(store)), (ImportCounts{1, 1, 0, 0}));
  EXPECT_EQ(races_of(store).at(0).trials[1].detail, "expected \xEF\xBF\xBD");
}

TEST_F(DumpTest, TheOrderOfImportsDoesNotMatter) {
  std::vector<std::string> dumps;
  for (const char* id : {"a", "b"}) {
    Store part = new_store();
    part.add(make_run(id));
    part.add(make_race(id, 0, 2048));
    part.add(make_race(id, 1));
    part.add(make_race(id, 2));
    dumps.push_back(dump_text(part));
    dumps.push_back(dump_text(part, DumpScope::winners));
    import_text(store, dump_text(part));
  }
  std::ranges::sort(dumps);
  do {
    Store merged = new_store();
    for (const std::string& text : dumps) import_text(merged, text);
    EXPECT_EQ(dump_text(merged), dump_text(store));
    EXPECT_EQ(dump_text(merged, DumpScope::winners), dump_text(store, DumpScope::winners));
  } while (std::ranges::next_permutation(dumps).found);
}

TEST_F(DumpTest, ASecondImportAddsNothing) {
  const std::string text = small_dump(new_store());
  EXPECT_EQ(import_text(store, text), (ImportCounts{1, 1, 1, 1}));
  EXPECT_EQ(import_text(store, text), (ImportCounts{1, 1, 0, 0}));
  EXPECT_EQ(dump_text(store), text);
}

TEST_F(DumpTest, WinnersAreTheLatestVerdictAndCrossRaceAndTheirRuns) {
  Race cross = make_race("b", 1);
  cross.kind = RaceKind::cross;
  Race playoff = make_race("b", 2);
  playoff.kind = RaceKind::playoff;
  store.add(make_run("a"));
  store.add(make_run("b"));
  for (const Race& race : {make_race("a", 0), make_race("b", 0), cross, playoff}) store.add(race);
  Store copy = new_store();
  EXPECT_EQ(import_text(copy, dump_text(store, DumpScope::winners)), (ImportCounts{1, 2, 1, 2}));
  EXPECT_THAT(races_of(copy),
              ElementsAre(without_trials(make_race("b", 0)), without_trials(cross)));
}

TEST_F(DumpTest, TakesWhatWindowsEditorsSave) {
  const std::string text = small_dump(new_store());
  import_text(store, "\xEF\xBB\xBF" + join(split(trim(text), '\n'), "\r\n \r\n"));
  EXPECT_EQ(dump_text(store), text);
}

TEST_F(DumpTest, TakesLinesOfEveryLengthNearItsBuffer) {
  const std::string text = small_dump(new_store());
  const std::size_t header = text.find('\n');
  for (std::size_t length = 4093; length < 4099; ++length) {
    EXPECT_EQ(import_text(store, std::string(length - header, ' ') + text).races, 1) << length;
  }
}

TEST_F(DumpTest, ACutAnywhereIsNoticed) {
  const std::string text = small_dump(new_store());
  for (std::size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_TRUE(refused([&] { import_text(store, text.substr(0, size)); }, {"in.jsonl"})) << size;
  }
  EXPECT_THAT(store.gpus(), IsEmpty());
}

TEST_F(DumpTest, AFaultIsNamedWithItsLineAndNothingIsImported) {
  struct Fault {
    std::string from, to, line, cause;
  };
  const std::vector<Fault> faults = {
      {"vectune-dump", "other", "1", "not a vectune dump"},
      {R"("version":5)", R"("version":6)", "1", "upgrade vectune"},
      {R"("version":5)", R"("version":"5")", "1", "'version' must be"},
      {R"("type":"run")", R"("type":"ran")", "2", "Did you mean 'run'"},
      {R"("id":"a")", R"("id":"")", "2", "'id' is empty"},
      {R"("driver")", R"("drover")", "2", "'driver' is missing"},
      {R"("580.1")", "580.1", "2", "'driver' must be a string"},
      {":108", ":0", "2", "'sm_count' is 0"},
      {":108", ":4294967297", "2", "'sm_count' must be smaller"},
      {"01-01T", "02-30T", "2", "not a date"},
      {".000Z", "Z", "2", "not a date"},
      {R"("run":"a")", R"("run":"b")", "3", "before its run"},
      {":1024", ":-1", "3", "'n' must be a whole number"},
      {":1024", ":1.5", "3", "'n' must be a whole number"},
      {":1024", ":0", "3", "'n' is 0"},
      {":1024", ":1099511627777", "3", "'n' is 1099511627777"},
      {"f16", "f17", "3", "unknown dtype"},
      {"verdict", "final", "3", "unknown kind"},
      {"over_limit", "fine", "3", "unknown trial status"},
      {"block=256", "block=1);exit(1", "3", "not a setting"},
      {"2.25", "2.6", "3", "outside its interval"},
      {"2.25,", "", "3", "[value, low, high]"},
      {"2.75", "1e999", "3", "not valid JSON"},
      {"0.30000000000000004", "0", "3", "'samples_us' holds 0"},
      {"0.30000000000000004", "null", "3", "'samples_us' must be a number"},
      {R"("standings":)", R"("standings":[],"unused":)", "3", "at least one standing"},
      {R"("warnings":)", R"("warnings":)" + std::string(100'000, '['), "3", "limit of 8 levels"},
      {"0.003", "-0.003", "3", "'accuracy' holds -0.003"},
      {"2.5e-08", "-1", "3", "'precise_accuracy' holds -1"},
      {"0.003", "NaN", "3", "not valid JSON"},
      {"0.003", "null", "3", "'worst' must be a number"},
      {"2.5e-08", R"("0")", "3", "'rms' must be a number"},
      {R"("worst")", R"("wurst")", "3", "'worst' is missing"},
      {R"("accuracy":)", R"("accuracy":[1,2],"unused":)", "3", "'accuracy' must be an object"},
      {R"("accuracy":)", R"("accuracy":null,"unused":)", "3", "'accuracy' must be an object"},
      {R"("races":1)", R"("races":2)", "4", "written with 1 and 2"},
      {R"("races":1})", "\"races\":1}\n{}", "5", "one at a time"}};
  const std::string text = small_dump(new_store());
  for (const Fault& fault : faults) {
    EXPECT_TRUE(refused([&] { import_text(store, replaced(text, fault.from, fault.to)); },
                        {"in.jsonl, line " + fault.line + ":", fault.cause}));
    EXPECT_THAT(store.gpus(), IsEmpty());
  }
}

TEST_F(DumpTest, AConflictWithTheStoreImportsNothing) {
  Store other = new_store();
  other.add(make_run("a"));
  other.add(make_run("b", gpu_80gb));
  other.add(make_race("a", 0, 1024, 512));
  const std::string before = small_dump(new_store());
  import_text(store, before);
  EXPECT_TRUE(refused([&] { import_text(store, dump_text(other)); }, {"line 4", "differs"}));
  EXPECT_EQ(dump_text(store), before);
}

TEST_F(DumpTest, RefusesInputThatIsNoText) {
  EXPECT_TRUE(refused([&] { import_text(store, std::string(longest_dump_line + 1, 'x')); },
                      {"line 1", "longer than 64 MiB"}));
  for (const auto& path : {folder.path(), folder / "missing"}) {
    std::ifstream in(path);
    EXPECT_TRUE(refused([&] { import_dump(store, in, "there"); }, {"there", "cannot be read"}));
  }
}

TEST_F(DumpTest, RefusesALineOfManyPartsAndNamesTheLimit) {
  const auto refuses = [&](const std::string& part, int count, const std::string& limit) {
    std::string text = R"({"format":"vectune-dump","version":3,"more":[)";
    for (int i = 0; i < count; ++i) text += part;
    return refused([&] { import_text(store, text + "0]}"); }, {"line 1", "limit of " + limit});
  };
  EXPECT_TRUE(refuses("{},", 64, "64 objects"));
  EXPECT_TRUE(refuses(R"({"a":0,"b":0},)", 31, "64 keys"));
  EXPECT_TRUE(refuses("[],", 30'000, "30000 lists"));
  EXPECT_TRUE(refuses("[", 9, "8 levels"));
}

TEST_F(DumpTest, AFailedWriteIsReported) {
  std::ofstream out(folder / "missing/out.jsonl");
  EXPECT_TRUE(fails([&] { dump(store, DumpScope::everything, out); }, ErrorKind::failed,
                    {"cannot be written"}));
}

}  // namespace
}  // namespace vectune
