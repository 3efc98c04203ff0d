#include "tests/db/records.hpp"

namespace vectune {
namespace {

class InventoryTest : public WithStores {
 protected:
  InventoryTest() {
    store.add(make_run("first"));
    store.add(make_run("second", gpu_80gb));
    store.add(make_race("first", 0, 1024));
    store.add(make_race("first", 1, 2048));
    store.add(make_race("second", 0));
  }
};

TEST_F(InventoryTest, ListsEachRunWithItsRaces) {
  const std::vector<RunEntry> entries = store.inventory();
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].run, make_run("first"));
  EXPECT_EQ(entries[0].trials(), 4);
  const RaceEntry& race = entries[0].races.at(1);
  EXPECT_EQ(std::tuple(race.sequence, race.problem.n, race.kind, race.source),
            std::tuple(1, 2048, RaceKind::verdict, today));
}

TEST_F(InventoryTest, WhatRemainsIsAsIfTheRestHadNeverBeenAdded) {
  std::vector<RunEntry> entries = store.inventory();
  entries[0].races.pop_back();
  store.remove(entries);
  Store rest = new_store();
  rest.add(make_run("first"));
  rest.add(make_race("first", 1, 2048));
  EXPECT_EQ(dump_text(store), dump_text(rest));
  EXPECT_EQ(store.gpus(), std::vector{gpu_40gb});
}

TEST_F(InventoryTest, ARaceThatCameAfterTheInventoryStays) {
  const std::vector<RunEntry> entries = store.inventory();
  store.remove({entries[1]});
  store.add(make_race("first", 2, 4096));
  store.remove(entries);
  const std::vector<Result> left = store.current(gpu_40gb, add_f16, RaceKind::verdict, today);
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].race, without_trials(make_race("first", 2, 4096)));
}

TEST_F(InventoryTest, AVisitFailsRatherThanGiveTheRaceThatTookARemovedOnesRow) {
  const auto replace = [&](const Race& race) {
    if (race.sequence != 1) return;
    store.remove({store.inventory().back()});
    store.add(make_race("first", 2));
  };
  EXPECT_TRUE(fails(
      [&] {
        store.visit(
            DumpScope::everything, [](const vectune::Run&) {}, replace);
      },
      ErrorKind::failed, {"deleted", "try again"}));
}

}  // namespace
}  // namespace vectune
