#include <gmock/gmock.h>

#include "tests/tuner/search/support.hpp"

namespace vectune {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

std::vector<Observation> observe(const Space& space, const Landscape& landscape) {
  Machine machine(landscape);
  search(space, machine, {200, 1500}, {}, 9);
  return machine.observations;
}

TEST(Hints, ComeFirstAndOnce) {
  Machine machine(bowl({1, 1}));
  search(grid({9, 9}), machine, {2, 100}, {.hints = {{8, 8}, {8, 8}, {20, 0}, {0, 7}, {3, 3}}}, 1);
  EXPECT_THAT(machine.rounds.at(0), testing::ElementsAre(Point{8, 8}, Point{0, 7}));
}

TEST(Hints, LeaveFewerOfTheSameRandomPoints) {
  const Space space = grid({20, 20, 20});
  Machine without(bowl({1, 1, 1}));
  search(space, without, {100, 600}, {}, 5);
  const std::vector<Point> hints{{0, 0, 1}, {0, 0, 2}, {0, 0, 3}};
  Machine with(bowl({15, 15, 15}));
  search(space, with, {100, 600}, {.hints = hints}, 5);

  std::vector<Point> expected = hints;
  expected.insert(expected.end(), without.rounds.at(0).begin(), without.rounds.at(0).end() - 3);
  EXPECT_EQ(with.rounds.at(0), expected);
}

TEST(Related, SteersAShortSearch) {
  const Space space = grid(std::vector(6, 10));
  const Landscape landscape = bowl({2, 7, 4, 1, 8, 5});
  const Leads leads{.related = observe(space, [&](const Point& point) {
                      return 50 * bowl({3, 7, 4, 1, 8, 6})(point);
                    })};
  Machine steered(landscape);
  Machine blind(landscape);
  const double time = landscape(search(space, steered, {20, 200}, leads, 1).ranking.at(0));
  EXPECT_LT(time, 10.15);
  EXPECT_LT(time, landscape(search(space, blind, {20, 200}, {}, 1).ranking.at(0)));
}

TEST(Related, IsOverruledAndNeverRanksUnmeasured) {
  const Space space = grid({10, 10, 10});
  Machine machine(bowl({1, 8, 1}));
  const Outcome outcome =
      search(space, machine, {80, 800}, {.related = observe(space, bowl({9, 0, 9}))}, 1);
  EXPECT_EQ(outcome.ranking.at(0), (Point{1, 8, 1}));
  EXPECT_EQ(std::set(outcome.ranking.begin(), outcome.ranking.end()), machine.tried);
}

TEST(Earlier, CountsTowardsTheLimitsButLeavesAQuarter) {
  const Space space = grid({40, 10, 10});
  const Landscape landscape = bowl({5, 5, 5});
  const auto resume = [&](const Space& known) {
    Machine machine(landscape);
    return search(space, machine, {100, 1000}, {.earlier = observe_all(known, landscape)}, 1);
  };
  const Outcome after_few = resume(grid({3, 10, 1}));
  EXPECT_EQ(after_few.candidates, 70U);
  EXPECT_LE(after_few.launches, 910U);
  const Outcome after_many = resume(grid({30, 10, 10}));
  EXPECT_EQ(after_many.candidates, 25U);
  EXPECT_LE(after_many.launches, 250U);
  EXPECT_EQ(after_many.ranking.at(0), (Point{5, 5, 5}));
}

TEST(Earlier, AnAddedValueIsTriedBesideTheBest) {
  // Everything known says that the new value is the worst.
  const auto landscape = [](const Point& p) { return p[0] == 8 ? 9 : bowl({0, 3, 3})(p); };
  Machine machine(landscape);
  const Leads leads{
      .earlier =
          observe_all(grid({8, 8, 8}, [](const Point& p) { return p[1] != p[2] + 1; }), landscape),
      .hints = {{1, 1, 0}, {1, 2, 1}, {1, 3, 2}}};
  const Outcome outcome = search(grid({9, 8, 8}), machine, {8, 400}, leads, 1);
  EXPECT_THAT(machine.rounds.at(0), Contains(Point{8, 3, 3}));
  EXPECT_EQ(outcome.ranking.at(0).at(0), 8);
}

TEST(Earlier, LeadersAreTimedAgain) {
  const Space space = grid({6, 6});
  std::vector<Observation> earlier = observe_all(space, bowl({2, 2}));
  earlier.back().samples_us = std::vector(500, 5.0);
  for (const bool exhaustive : {false, true}) {
    Machine machine(bowl({2, 2}));
    const Outcome outcome = search(space, machine, {100, 1000, {}, exhaustive}, {earlier}, 1);
    EXPECT_EQ(outcome.candidates, 0U);
    EXPECT_TRUE(outcome.covered);
    EXPECT_THAT(machine.tried, IsSupersetOf({Point{5, 5}, Point{2, 2}}));
    EXPECT_EQ(outcome.ranking.at(0), (Point{2, 2}));
  }
}

TEST(Earlier, AFasterDayDoesNotHideANewWinner) {
  const Landscape landscape = bowl({9, 4, 4});
  Machine machine(landscape);
  const Leads leads{.earlier = observe_all(grid({8, 9, 9}), landscape, 1.2)};
  EXPECT_EQ(search(grid({12, 9, 9}), machine, {200, 2000}, leads, 1).ranking.at(0),
            (Point{9, 4, 4}));
}

TEST(Earlier, RepeatsMergeAndFailuresStayOut) {
  Machine machine(bowl({0}));
  const Leads leads{.earlier = {{{0}, {10}}, {{0}, {}}, {{1}, {10.1}}, {{1}, {10.1}}, {{7}, {1}}}};
  const Outcome outcome = search(grid({3}), machine, {100, 1000}, leads, 1);
  EXPECT_THAT(machine.tried, Not(Contains(Point{0})));
  EXPECT_THAT(outcome.ranking, testing::ElementsAre(Point{1}, Point{2}));
}

}  // namespace
}  // namespace vectune
