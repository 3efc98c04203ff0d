#include "db/store.hpp"

#include <cmath>
#include <fstream>

#include "tests/db/records.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class StoreTest : public WithStores {
 protected:
  std::vector<Race> verdicts(const GpuModel& gpu = gpu_40gb, const Workload& workload = add_f16,
                             std::string_view source = today) const {
    std::vector<Race> races;
    for (const Result& result : store.current(gpu, workload, RaceKind::verdict, source)) {
      races.push_back(result.race);
    }
    return races;
  }
};

TEST_F(StoreTest, GivesBackWhatItWasGiven) {
  const Race race = with_accuracy(make_race("a", 0, std::uint64_t{1} << 40));
  store.add(make_run("a"));
  store.add(race);
  const auto results = store.current(gpu_40gb, add_f16, RaceKind::verdict, today);
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].run, make_run("a"));
  EXPECT_EQ(results[0].race, without_trials(race));
  EXPECT_THAT(store.reusable(make_run("b"), race.problem, today), ElementsAre(race));
}

TEST_F(StoreTest, ModelsNeverShareAResult) {
  store.add(make_run("a", gpu_40gb));
  store.add(make_race("a", 0));
  for (const GpuModel& other :
       {gpu_80gb, GpuModel{gpu_40gb.name, 86, 108, 5120}, GpuModel{gpu_40gb.name, 80, 14, 5120},
        GpuModel{gpu_40gb.name, 80, 108, 640}}) {
    const auto run = make_run(random_id(), other);
    store.add(run);
    EXPECT_THAT(verdicts(other), IsEmpty());
    EXPECT_THAT(store.workloads(other), IsEmpty());
    EXPECT_THAT(store.reusable(run, {add_f16, 1024}, today), IsEmpty());
    store.add(make_race(run.id, 0, 1024, 512));
    EXPECT_THAT(verdicts(other), ElementsAre(without_trials(make_race(run.id, 0, 1024, 512))));
  }
  EXPECT_THAT(verdicts(gpu_40gb), ElementsAre(without_trials(make_race("a", 0))));
  EXPECT_EQ(store.gpus().size(), 5);
}

TEST_F(StoreTest, WorkloadsNeverShareAResult) {
  store.add(make_run("a"));
  store.add(make_race("a", 0));
  for (const Workload& other :
       {Workload{"mul"}, Workload{"add", Dtype::f32}, Workload{"add", Dtype::f16, Cache::warm}}) {
    EXPECT_THAT(verdicts(gpu_40gb, other), IsEmpty());
    EXPECT_THAT(store.reusable(make_run("a"), {other, 1024}, today), IsEmpty());
  }
}

TEST_F(StoreTest, TheCurrentRaceGoesBySourceDateRunAndSequence) {
  // Each beats the one before it by one rule, and loses by all the weaker ones.
  std::vector<Race> ladder = {make_race("c", 9), make_race("b", 5), make_race("b", 6),
                              make_race("c", 4), make_race("a", 3)};
  ladder[0].source = yesterday;
  ladder[0].date = january(9);
  ladder[4].date = january(3);
  Store backwards = new_store();
  for (const char* id : {"a", "b", "c"}) {
    store.add(make_run(id));
    backwards.add(make_run(id));
  }
  for (std::size_t i = 0; i < ladder.size(); ++i) {
    store.add(ladder[i]);
    EXPECT_THAT(verdicts(), ElementsAre(without_trials(ladder[i]))) << i;
    backwards.add(ladder[ladder.size() - 1 - i]);
    EXPECT_EQ(backwards.current(gpu_40gb, add_f16, RaceKind::verdict, today).at(0).race.run_id,
              "a");
  }
  EXPECT_THAT(verdicts(gpu_40gb, add_f16, "unseen"), ElementsAre(without_trials(ladder[0])));
}

TEST_F(StoreTest, AnUnfinishedSearchIsNoResult) {
  Race round = make_race("a", 0);
  round.kind = RaceKind::search;
  round.standings.clear();
  store.add(make_run("a"));
  store.add(round);
  EXPECT_THAT(store.workloads(gpu_40gb), IsEmpty());
  EXPECT_THAT(verdicts(), IsEmpty());
  store.add(make_race("a", 1, 4096));
  store.add(make_race("a", 2, 512));
  EXPECT_THAT(store.workloads(gpu_40gb), ElementsAre(add_f16));
  EXPECT_THAT(verdicts(), ElementsAre(without_trials(make_race("a", 2, 512)),
                                      without_trials(make_race("a", 1, 4096))));
}

TEST_F(StoreTest, TrialsAreReusedOnlyUnderTheSameConditions) {
  const auto run = make_run("a");
  Race older = make_race("a", 1);
  older.date = january(1);
  store.add(run);
  store.add(make_race("a", 0));
  store.add(older);
  store.add(without_trials(make_race("a", 2)));
  const Problem problem = older.problem;
  EXPECT_THAT(store.reusable(run, problem, today), ElementsAre(older, make_race("a", 0)));

  auto other_compiler = run;
  other_compiler.compiler = "NVRTC 12.4";
  auto other_method = run;
  other_method.method = "graph";
  EXPECT_THAT(store.reusable(other_compiler, problem, today), IsEmpty());
  EXPECT_THAT(store.reusable(other_method, problem, today), IsEmpty());
  EXPECT_THAT(store.reusable(run, problem, yesterday), IsEmpty());
  EXPECT_THAT(store.reusable(run, {add_f16, 1025}, today), IsEmpty());
}

TEST_F(StoreTest, OnlyTrialsAfterTheLatestRestartAreReused) {
  store.add(make_run("a"));
  for (const int sequence : {0, 2, 4, 5}) store.add(make_race("a", sequence));
  for (const int sequence : {1, 3}) {
    Race restart = without_trials(make_race("a", sequence));
    restart.kind = RaceKind::restart;
    store.add(restart);
  }
  EXPECT_THAT(store.reusable(make_run("b"), {add_f16, 1024}, today),
              ElementsAre(make_race("a", 4), make_race("a", 5)));
}

TEST_F(StoreTest, ARecordIsStoredOnceAndNeverChanged) {
  EXPECT_TRUE(store.add(make_run("a")));
  EXPECT_TRUE(store.add(make_race("a", 0)));
  const std::string before = dump_text(store);
  EXPECT_FALSE(store.add(make_run("a")));
  EXPECT_FALSE(store.add(make_race("a", 0)));
  Race other_samples = make_race("a", 0);
  other_samples.trials[0].samples_us[0] = 9;
  EXPECT_TRUE(refused([&] { store.add(make_run("a", gpu_80gb)); }, {"run 'a' differs"}));
  EXPECT_TRUE(refused([&] { store.add(make_race("a", 0, 77)); }, {"race 0 of run 'a' differs"}));
  EXPECT_TRUE(refused([&] { store.add(other_samples); }, {"differs"}));
  EXPECT_TRUE(refused([&] { store.add(with_accuracy(make_race("a", 0))); }, {"differs"}));
  EXPECT_TRUE(refused([&] { store.add(make_race("b", 0)); }, {"before its run"}));
  EXPECT_EQ(dump_text(store), before);
}

TEST_F(StoreTest, ATimerFaultIsNeverStoredAsATime) {
  store.add(make_run("a"));
  for (const double time : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
    Race race = make_race("a", 0);
    race.standings[0].time_us = {time, time, time};
    EXPECT_TRUE(refused([&] { store.add(race); }, {"time_us"})) << time;
  }
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(StoreTest, AnAccuracyThatIsNegativeOrNotFiniteIsRefused) {
  store.add(make_run("a"));
  for (const double x : {-1e-9, std::nan(""), HUGE_VAL}) {
    for (const Accuracy accuracy : {Accuracy{x, 1}, Accuracy{1, x}}) {
      Race race = make_race("a", 0);
      race.precise_accuracy = accuracy;
      EXPECT_TRUE(refused([&] { store.add(race); }, {"'precise_accuracy'"})) << x;
      std::swap(race.accuracy, race.precise_accuracy);
      EXPECT_TRUE(refused([&] { store.add(race); }, {"'accuracy'"})) << x;
    }
  }
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(StoreTest, AConfigThatCouldNotBeReadBackIsRefused) {
  store.add(make_run("a"));
  for (const Config& config : {Config{}, Config{{{"a", "x,y"}}}, Config{{{"a", "1"}}},
                               Config{{{"a b", 1}}}, Config{{{"a", 1}, {"a", 2}}}}) {
    Race race = make_race("a", 0);
    race.trials[0].config = config;
    EXPECT_TRUE(refused([&] { store.add(race); }, {"not a config"})) << to_string(config);
  }
}

TEST_F(StoreTest, SummariesCountEachModel) {
  store.add(make_run("c", gpu_80gb));
  store.add(make_run("b"));
  store.add(make_run("a"));
  store.add(make_race("a", 0));
  store.add(make_race("a", 1));
  store.add(make_race("b", 0));
  EXPECT_THAT(store.summaries(), ElementsAre(GpuSummary{2, 6}, GpuSummary{1, 0}));
}

TEST_F(StoreTest, TheShippedStoreHoldsExactlyTheShippedDumps) {
  for (const auto& entry : std::filesystem::directory_iterator(VECTUNE_SOURCE_DIR "/db/shipped")) {
    if (entry.path().extension() != ".jsonl") continue;
    std::ifstream file(entry.path());
    import_dump(store, file, entry.path().string());
  }
  Store shipped = Store::shipped();
  EXPECT_TRUE(dump_text(shipped) == dump_text(store));
  EXPECT_TRUE(fails([&] { shipped.add(make_run("a")); }, ErrorKind::failed, {"read-only"}));
}

}  // namespace
}  // namespace vectune
