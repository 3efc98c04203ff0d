#include "db/lookup.hpp"

#include "tests/db/records.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class CatalogTest : public WithStores {
 protected:
  CatalogTest() {
    store.add(make_run("own"));
    shipped.add(make_run("shipped"));
  }

  std::vector<Winner> winners() const { return catalog.winners(gpu_40gb, add_f16, today); }

  Store shipped = new_store();
  Catalog catalog{&store, &shipped};
};

Race as_cross(Race race) {
  race.kind = RaceKind::cross;
  return without_trials(race);
}

Winner winner_at(std::uint64_t n, Origin origin) {
  return {.verdict = {make_run("a"), make_race("a", 0, n)}, .origin = origin};
}

TEST_F(CatalogTest, ListsEachModelAndWorkloadOnce) {
  Race in_f32 = make_race("own", 1);
  in_f32.problem.workload.dtype = Dtype::f32;
  store.add(make_race("own", 0));
  store.add(in_f32);
  store.add(make_run("other", gpu_80gb));
  shipped.add(make_race("shipped", 0));
  EXPECT_THAT(catalog.gpus(), ElementsAre(gpu_40gb, gpu_80gb));
  EXPECT_THAT(catalog.workloads(gpu_40gb), ElementsAre(add_f16, in_f32.problem.workload));
  EXPECT_THAT(catalog.winners(gpu_80gb, add_f16, today), IsEmpty());
}

TEST_F(CatalogTest, EitherStoreMayBeMissing) {
  shipped.add(make_race("shipped", 0));
  EXPECT_EQ(Catalog(nullptr, &shipped).winners(gpu_40gb, add_f16, today).at(0).origin,
            Origin::shipped);
  EXPECT_THAT(Catalog(&store, nullptr).winners(gpu_40gb, add_f16, today), IsEmpty());
  EXPECT_THAT(Catalog(nullptr, nullptr).gpus(), IsEmpty());
}

TEST_F(CatalogTest, TheUsersOwnWinsItsSizeEvenWhenStale) {
  Race old = make_race("own", 0, 2048);
  old.source = yesterday;
  store.add(old);
  for (const int n : {4096, 2048, 1024}) shipped.add(make_race("shipped", n, n));
  std::vector<std::tuple<std::uint64_t, Origin, bool>> found;
  for (const Winner& winner : winners()) {
    found.emplace_back(winner.verdict.race.problem.n, winner.origin, winner.stale);
  }
  EXPECT_THAT(found, ElementsAre(std::tuple(1024, Origin::shipped, false),
                                 std::tuple(2048, Origin::local, true),
                                 std::tuple(4096, Origin::shipped, false)));
}

TEST_F(CatalogTest, ACrossRaceCountsOnlyForItsStoreSourceAndWinner) {
  store.add(make_race("own", 0));
  shipped.add(as_cross(make_race("shipped", 0)));
  EXPECT_FALSE(winners().at(0).cross);

  Race old = as_cross(make_race("own", 1));
  old.source = yesterday;
  store.add(old);
  EXPECT_FALSE(winners().at(0).cross);

  store.add(as_cross(make_race("own", 2)));
  EXPECT_EQ(winners().at(0).cross, as_cross(make_race("own", 2)));

  store.add(make_race("own", 3, 1024, 512));
  EXPECT_FALSE(winners().at(0).cross);
}

TEST_F(CatalogTest, ACostComesFromAnyRaceInWhichBothStood) {
  const auto cost = [&](int block) {
    return Catalog(&store, &shipped).cost_of(with_block(block), winners().at(0));
  };
  Race met = as_cross(make_race("shipped", 0, 1024, 64));
  met.standings.push_back({with_block(256), {2, 2, 2}, {0.5, 0.25, 1}, 8});
  shipped.add(met);
  store.add(make_race("own", 9));
  EXPECT_EQ(cost(64), (Estimate{2, 1, 4}));
  EXPECT_EQ(cost(128), std::nullopt);

  Race led = as_cross(make_race("own", 0));
  led.standings.push_back({with_block(64), {5, 5, 5}, {3, 2.5, 3.5}, 8});
  store.add(led);
  met.run_id = "own";
  met.sequence = 1;
  store.add(met);
  EXPECT_EQ(cost(64), (Estimate{3, 2.5, 3.5}));

  led.sequence = 2;
  led.source = yesterday;
  led.standings.back().config = with_block(128);
  store.add(led);
  EXPECT_EQ(cost(128), std::nullopt);
}

TEST(NearestWinner, AtEqualDistanceTheUsersOwnWinsElseTheSmaller) {
  const auto last = [](Origin lower, Origin upper, std::uint64_t upper_size) {
    return last_served(std::vector{winner_at(100, lower), winner_at(upper_size, upper)})[0][0];
  };
  EXPECT_EQ(last(Origin::local, Origin::local, 400), 200);
  EXPECT_EQ(last(Origin::shipped, Origin::shipped, 400), 200);
  EXPECT_EQ(last(Origin::local, Origin::shipped, 400), 200);
  EXPECT_EQ(last(Origin::shipped, Origin::local, 400), 199);
  EXPECT_EQ(last(Origin::shipped, Origin::local, 401), 200);
  EXPECT_EQ(last(Origin::shipped, Origin::local, 101), 100);
}

TEST(NearestWinner, ServesEverySize) {
  const std::vector<Winner> winners = {winner_at(1, Origin::shipped), winner_at(4, Origin::local),
                                       winner_at(16, Origin::shipped)};
  std::string served;
  for (std::uint64_t n = 0; n < 12; ++n) served += std::to_string(nearest_winner(winners, {n}));
  EXPECT_EQ(served, "001111111222");
  EXPECT_EQ(nearest_winner(winners, {UINT64_MAX}), 2);
}

}  // namespace
}  // namespace vectune
