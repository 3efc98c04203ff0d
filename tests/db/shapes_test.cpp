#include "db/lookup.hpp"
#include "tests/db/records.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;

Race race_at(int sequence, const Extents& shape, int block = 256) {
  Race race = make_race("a", sequence, 1, block);
  race.problem = problem_at(add_f16, shape);
  return race;
}

Race trial_at(int sequence, const Extents& shape, int block, TrialStatus status) {
  Race race = race_at(sequence, shape);
  race.kind = RaceKind::search;
  race.standings.clear();
  race.trials = {{with_block(block), status}};
  return race;
}

class StoredShapes : public WithStores {
 protected:
  StoredShapes() { store.add(make_run("a")); }

  static std::vector<Winner> winners_in(const Store& from) {
    return Catalog(&from, nullptr).winners(gpu_40gb, add_f16, today);
  }
};

TEST_F(StoredShapes, ThoseWithOneProductAreDifferentProblems) {
  const std::vector<Race> races = {race_at(0, {16, 64}, 64), race_at(1, {64, 16}, 128),
                                   race_at(2, {1024}, 512)};
  for (const Race& race : races) store.add(race);
  store.add(trial_at(3, {16, 64}, 128, TrialStatus::wrong_output));
  const std::vector<Winner> winners = winners_in(store);
  EXPECT_THAT(mapped(winners, &Winner::shape),
              ElementsAre(Extents{1024}, Extents{64, 16}, Extents{16, 64}));
  EXPECT_EQ(winners[1].best().config, with_block(128));
  EXPECT_FALSE(winners[1].failed);
  EXPECT_THAT(store.reusable(make_run("a"), races[1].problem, today), ElementsAre(races[1]));

  Store copy = new_store();
  import_text(copy, dump_text(store));
  EXPECT_EQ(dump_text(copy), dump_text(store));
}

TEST_F(StoredShapes, AShapeMustMultiplyToN) {
  // The last wraps round to 1024.
  for (const Extents& shape :
       {Extents{16, 65}, Extents{1024}, Extents{0, 1024}, Extents{1024, (1ULL << 54) + 1}}) {
    Race race = make_race("a", 0);
    race.problem.shape = shape;
    EXPECT_TRUE(refused([&] { store.add(race); }, {"'shape'", "1024"}));
  }
}

TEST_F(StoredShapes, TheLastTrialIsTheLatestThatSaysSomethingOfTheConfig) {
  store.add(trial_at(9, {2, 8}, 64, TrialStatus::ok));
  store.add(trial_at(10, {2, 8}, 64, TrialStatus::crashed));
  store.add(trial_at(11, {2, 8}, 64, TrialStatus::timed_out));
  store.add(trial_at(12, {8, 2}, 64, TrialStatus::ok));
  EXPECT_THAT(
      store.last_trials(gpu_40gb, add_f16, today),
      ElementsAre(LastTrial{problem_at(add_f16, {2, 8}), with_block(64), TrialStatus::crashed},
                  LastTrial{problem_at(add_f16, {8, 2}), with_block(64), TrialStatus::ok}));
  EXPECT_TRUE(store.last_trials(gpu_40gb, add_f16, yesterday).empty());
}

TEST_F(StoredShapes, ADumpOfWinnersKeepsTheirFailuresAtOtherShapes) {
  store.add(trial_at(0, {8, 2}, 64, TrialStatus::wrong_output));
  store.add(trial_at(1, {8, 2}, 96, TrialStatus::wrong_output));
  store.add(race_at(2, {2, 8}, 64));
  Store copy = new_store();
  import_text(copy, dump_text(store, DumpScope::winners));
  EXPECT_THAT(mapped(copy.last_trials(gpu_40gb, add_f16, today), &LastTrial::config),
              ElementsAre(with_block(64)));
}

TEST_F(StoredShapes, TheLastAxisDecidesFirstWhichIsNearest) {
  int sequence = 0;
  for (const Extents& shape : {Extents{1000, 1, 400}, Extents{4, 1, 100}, Extents{16, 1, 100},
                               Extents{2, 9, 100}, Extents{10, 1, 400}})
    store.add(race_at(sequence++, shape));
  const std::vector<Winner> winners = winners_in(store);
  const auto nearest = [&](const Extents& shape) {
    return winners[nearest_winner(winners, shape)].shape();
  };
  for (const Winner& winner : winners) EXPECT_EQ(nearest(winner.shape()), winner.shape());
  EXPECT_THAT(nearest({8, 3, 200}), ElementsAre(4, 1, 100));
  EXPECT_THAT(nearest({1000, 3, 200}), ElementsAre(16, 1, 100));
  EXPECT_THAT(nearest({1000, 4, 200}), ElementsAre(2, 9, 100));
  EXPECT_THAT(nearest({2, 9, 201}), ElementsAre(10, 1, 400));
  EXPECT_THAT(nearest({101, 0, 9999}), ElementsAre(1000, 1, 400));
}

}  // namespace
}  // namespace vectune
