#include "tuner/space/space.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace vectune {
namespace {

using testing::UnorderedElementsAre;

/// The bulk branch has no unrolling, and the plain one no large block when unrolled most.
Space two_branches() {
  return {{{"kernel", {"plain", "bulk"}}, {"unroll", {1, 2, 4}}, {"block", {128, 256}}},
          [](const Point& point) { return point[1] != 2 || point[2] != 1; },
          {{{0}, {0, 1, 2}, {0, 1}}, {{1}, {0}, {0, 1}}}};
}

std::vector<Point> points_of(const Space& space) {
  std::vector<Point> points;
  space.for_each([&](const Point& point) {
    points.push_back(point);
    return true;
  });
  return points;
}

TEST(Space, HoldsWhatBranchesAndConstraintsAllow) {
  const Space space = two_branches();
  EXPECT_EQ(points_of(space).size(), 7U);
  EXPECT_EQ(space.unconstrained_size(), 8);
  EXPECT_TRUE(space.contains({1, 0, 1}));
  for (const Point& outside : std::vector<Point>{{1, 1, 0}, {0, 2, 1}, {0, 3, 0}, {0, 0}}) {
    EXPECT_FALSE(space.contains(outside));
  }
}

TEST(Space, OnlyNumbersAreOrdered) {
  const Space space = two_branches();
  EXPECT_FALSE(space.parameters()[0].ordered());
  EXPECT_TRUE(space.parameters()[1].ordered());
}

TEST(Space, AWalkStopsWhenAsked) {
  int visits = 0;
  two_branches().for_each([&](const Point&) { return ++visits < 3; });
  EXPECT_EQ(visits, 3);
}

TEST(Space, NeighboursCrossIntoOtherBranches) {
  EXPECT_THAT(two_branches().neighbours({0, 1, 1}),
              UnorderedElementsAre(Point{0, 0, 1}, Point{0, 1, 0}, Point{1, 0, 1}));
}

TEST(Space, ConfigsAndPointsCorrespond) {
  const Space space = two_branches();
  EXPECT_EQ(to_string(space.config_at({0, 2, 0})), "kernel=plain,unroll=4,block=128");
  EXPECT_EQ(space.point_of(parse_config("block=128,unroll=4,kernel=plain")), (Point{0, 2, 0}));
  for (const char* outside : {"kernel=plain,unroll=4", "kernel=plain,unroll=3,block=128",
                              "kernel=bulk,unroll=2,block=128"}) {
    EXPECT_EQ(space.point_of(parse_config(outside)), std::nullopt) << outside;
  }
}

TEST(Space, ASmallBranchGetsMoreThanItsShareOfSamples) {
  Parameter wide{"wide", {}};
  Branch large{{0}, {}};
  for (std::uint16_t index = 0; index < 100; ++index) {
    wide.values.emplace_back(index);
    large[1].push_back(index);
  }
  const Space space({{"kernel", {"large", "small"}}, wide}, [](const Point&) { return true; },
                    {large, {{1}, {0}}});
  Rng rng(1);
  int small = 0;
  for (int draw = 0; draw < 1100; ++draw) small += space.sample(rng) == Point{1, 0} ? 1 : 0;
  EXPECT_NEAR(small, 100, 35);
}

TEST(Space, AnEmptySpaceHasNoSample) {
  Rng rng(1);
  const Space ruled_out({{"a", {1, 2}}}, [](const Point&) { return false; });
  const Space valueless({{"a", {}}}, [](const Point&) { return true; });
  for (const Space& space : {ruled_out, valueless}) {
    EXPECT_EQ(space.sample(rng), std::nullopt);
    EXPECT_TRUE(points_of(space).empty());
  }
}

RC_GTEST_PROP(Space, WalkSamplesAndNeighboursAgree, (std::uint64_t seed)) {
  const int modulus = *rc::gen::inRange(2, 6);
  const Space space({{"a", {1, 2, 3}}, {"b", {"x", "y"}}, {"c", {1, 2, 4, 8}}},
                    [=](const Point& p) { return (p[0] + 2 * p[1] + p[2]) % modulus != 0; });
  const std::vector<Point> points = points_of(space);
  RC_ASSERT(std::set(points.begin(), points.end()).size() == points.size());

  Rng rng(seed);
  const Point drawn = space.sample(rng).value_or(Point());
  RC_ASSERT(space.contains(drawn));
  RC_ASSERT(space.point_of(space.config_at(drawn)).value_or(Point()) == drawn);
  std::multiset<Point> one_away;
  for (const Point& p : points) {
    if ((p[0] != drawn[0]) + (p[1] != drawn[1]) + (p[2] != drawn[2]) == 1) one_away.insert(p);
  }
  const std::vector<Point> neighbours = space.neighbours(drawn);
  RC_ASSERT(std::multiset(neighbours.begin(), neighbours.end()) == one_away);
}

}  // namespace
}  // namespace vectune
