#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <limits>

#include "tests/tuner/search/support.hpp"
#include "tuner/core/error.hpp"

namespace vectune {
namespace {

using std::chrono::steady_clock;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

constexpr std::size_t huge = std::numeric_limits<std::size_t>::max();

TEST(Search, FindsTheBestOfAHundredMillionInTwelveRounds) {
  const Point bottom{3, 7, 1, 5, 8, 2, 4, 6};
  Machine machine(bowl(bottom));
  const Outcome outcome = search(grid(std::vector(8, 10)), machine, {250, 3000}, {}, 1);
  EXPECT_LT(bowl(bottom)(outcome.ranking.at(0)), 10.15);
  EXPECT_LE(machine.rounds.size(), 12U);
  EXPECT_EQ(outcome.ranking.size(), 250U);
  EXPECT_FALSE(outcome.covered);
}

TEST(Search, ResolvesDifferencesBelowTheNoiseAmongSlowOutliers) {
  const auto landscape = [](const Point& point) {
    return point[3] == 0 ? 500 : bowl({2, 2, 2, 2})(point);
  };
  double regret = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Machine machine(landscape, 0.05);
    const Outcome outcome = search(grid({6, 6, 6, 6}), machine, {150, 2000}, {}, seed);
    regret += (landscape(outcome.ranking.at(0)) / 10 - 1) / 5;
  }
  EXPECT_LT(regret, 0.005);
}

TEST(Search, TellsApartTimesWithinOneStepOfTheTimer) {
  // Four samples in five, and so every median, read 10.24.
  const auto landscape = [](const Point& point) { return point[0] == 3 ? 10.04 : 10.24; };
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Machine machine(landscape, 0.001, 1.024);
    EXPECT_EQ(search(grid({24}), machine, {24, 2000}, {}, seed).ranking.at(0), Point{3}) << seed;
  }
}

TEST(Search, SamplesGoToTheContenders) {
  Machine machine(bowl({4, 4, 4}), 0.02);
  const Outcome outcome = search(grid({9, 9, 9}), machine, {100, 1000}, {}, 1);
  const auto samples_of = [&](const Point& wanted) {
    std::size_t count = 0;
    for (const auto& [point, samples] : machine.observations) {
      count += point == wanted ? samples.size() : 0;
    }
    return count;
  };
  EXPECT_GT(samples_of(outcome.ranking.at(0)), 10 * samples_of(outcome.ranking.back()));
}

RC_GTEST_PROP(Search, KeepsItsLimitsAndRanksExactlyWhatWorked, (std::uint64_t seed)) {
  const Limits limits{*rc::gen::inRange<std::size_t>(0, 40),
                      *rc::gen::inRange<std::size_t>(0, 150)};
  const int failing = *rc::gen::inRange(0, 4);
  const Space space = grid({*rc::gen::inRange(1, 6), *rc::gen::inRange(1, 6), 3},
                           [](const Point& point) { return point[0] + point[1] != 3; });
  const auto landscape = [&](const Point& p) { return p[2] < failing ? 0 : bowl({1, 1, 1})(p); };
  Machine machine(landscape, 0.05);
  const Outcome outcome = search(space, machine, limits, {.hints = {{0, 0, 0}, {9, 9, 9}}}, seed);

  RC_ASSERT(outcome.candidates == machine.tried.size());
  RC_ASSERT(outcome.launches == machine.launches);
  RC_ASSERT(outcome.candidates <= limits.candidates);
  RC_ASSERT(outcome.launches <= limits.launches);
  RC_ASSERT(machine.tried.empty() == (limits.candidates == 0 || limits.launches == 0));
  RC_ASSERT(outcome.covered == (machine.tried.size() == observe_all(space, landscape).size()));
  std::multiset<Point> worked;
  for (const Point& point : machine.tried) {
    RC_ASSERT(space.contains(point));
    if (landscape(point) > 0) worked.insert(point);
  }
  RC_ASSERT(std::multiset(outcome.ranking.begin(), outcome.ranking.end()) == worked);
  for (const std::vector<Point>& round : machine.rounds) {
    RC_ASSERT(std::set(round.begin(), round.end()).size() == round.size());
  }
}

TEST(Search, IsDeterministicForASeed) {
  const auto rounds = [](std::uint64_t seed) {
    Machine machine(bowl({1, 2, 3}), 0.05);
    search(grid({8, 8, 8}), machine, {60, 500}, {}, seed);
    return machine.rounds;
  };
  EXPECT_EQ(rounds(1), rounds(1));
  EXPECT_NE(rounds(1), rounds(2));
}

TEST(Search, SmallSpacesEndPromptly) {
  Machine one(bowl({0}));
  EXPECT_THAT(search(grid({1}), one, {100, 3000}, {}, 1).ranking, ElementsAre(Point{0}));
  EXPECT_EQ(one.rounds.size(), 1U);

  Machine three(bowl({2}));
  const Outcome outcome = search(grid({3}), three, {100, 3000}, {}, 1);
  EXPECT_THAT(outcome.ranking, ElementsAre(Point{2}, Point{1}, Point{0}));
  EXPECT_TRUE(outcome.covered);
  EXPECT_LT(outcome.launches, 100U);
}

TEST(Search, AnEmptySpaceGivesAnEmptyRanking) {
  const Space space = grid({4, 4}, [](const Point&) { return false; });
  for (const bool exhaustive : {false, true}) {
    Machine machine(bowl({0, 0}));
    const Outcome outcome = search(space, machine, {10, 100, {}, exhaustive}, {}, 1);
    EXPECT_TRUE(outcome.ranking.empty());
    EXPECT_TRUE(machine.rounds.empty());
  }
}

TEST(Search, FindsThePointsThatTightConstraintsLeave) {
  const Space space = grid({50, 50, 50}, [](const Point& point) {
    return point[0] == 7 && point[1] == 9 && point[2] < 4;
  });
  Machine machine(bowl({7, 9, 2}));
  const Outcome outcome = search(space, machine, {100, 1000}, {}, 1);
  EXPECT_TRUE(outcome.covered);
  EXPECT_EQ(outcome.ranking.at(0), (Point{7, 9, 2}));
}

TEST(Search, EqualAndExactTimesAreRanked) {
  Machine machine([](const Point&) { return 5.0; }, 0);
  EXPECT_EQ(search(grid({9, 9, 9}), machine, {60, 500}, {}, 1).ranking.size(), 60U);
}

TEST(Search, APointThatFailsLaterIsOut) {
  int requests = 0;
  const Point flaky{2, 2};
  Machine machine(
      [&](const Point& p) { return p == flaky && ++requests > 1 ? 0 : bowl(flaky)(p); });
  const Outcome outcome = search(grid({5, 5}), machine, {25, 500}, {.hints = {flaky}}, 1);
  EXPECT_EQ(requests, 2);
  EXPECT_THAT(outcome.ranking, Not(Contains(flaky)));
  EXPECT_EQ(outcome.ranking.size(), 24U);
}

TEST(Search, TheBestWinsThoughItsRoundWasSlow) {
  const Point needle{0, 8, 0};
  Machine machine([&](const Point& point) {
    return (point == needle ? 9.8 : bowl({4, 4, 4})(point)) * (machine.rounds.empty() ? 1.3 : 1);
  });
  EXPECT_EQ(search(grid({9, 9, 9}), machine, {150, 1500}, {.hints = {needle}}, 1).ranking.at(0),
            needle);
}

TEST(Search, LetsAnInterruptPass) {
  Machine machine([](const Point&) -> double { throw Error(ErrorKind::interrupted, "stopped"); });
  EXPECT_THROW(search(grid({5, 5}), machine, {10, 100}, {}, 1), Error);
}

TEST(Search, APassedDeadlineAllowsOneSmallRound) {
  for (const bool exhaustive : {false, true}) {
    Machine machine(bowl({1, 1, 1}));
    const Limits limits{huge, huge, steady_clock::now(), exhaustive};
    const Outcome outcome = search(grid({9, 9, 9}), machine, limits, {}, 1);
    EXPECT_EQ(machine.rounds.size(), 1U);
    EXPECT_THAT(outcome.ranking.size(), testing::AllOf(testing::Ge(1U), testing::Le(12U)));
    EXPECT_FALSE(outcome.covered);
  }
}

TEST(Search, ADeadlineAloneEndsIt) {
  Machine machine(bowl(Point(8, 4)));
  const Limits limits{huge, huge, steady_clock::now() + std::chrono::milliseconds(100)};
  EXPECT_FALSE(search(grid(std::vector(8, 10)), machine, limits, {}, 1).ranking.empty());
}

TEST(Search, AFarDeadlineLeavesTheOtherLimitsInCharge) {
  Machine machine(bowl({4, 4, 4}));
  const Outcome outcome =
      search(grid({9, 9, 9}), machine, {100, 1000, steady_clock::time_point::max()}, {}, 1);
  EXPECT_EQ(outcome.candidates, 100U);
  EXPECT_LE(machine.rounds.size(), 12U);
  EXPECT_EQ(outcome.ranking.at(0), (Point{4, 4, 4}));
}

TEST(Search, ExhaustiveTriesEveryPointThatIsNotKnown) {
  const Landscape landscape = bowl({8, 3, 5});
  Machine machine(landscape, 0.005);
  const Leads leads{.earlier = observe_all(grid({1, 10, 10}), landscape)};
  const Outcome outcome = search(grid({10, 10, 10}), machine, {1, 1, {}, true}, leads, 1);
  EXPECT_TRUE(outcome.covered);
  EXPECT_EQ(outcome.candidates, 900U);
  EXPECT_EQ(outcome.ranking.size(), 1000U);
  EXPECT_EQ(outcome.ranking.at(0), (Point{8, 3, 5}));
  EXPECT_LE(machine.rounds.size(), 10U);
}

}  // namespace
}  // namespace vectune
