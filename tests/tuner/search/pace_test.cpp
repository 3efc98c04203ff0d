#include "tuner/search/pace.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace vectune {
namespace {

RC_GTEST_PROP(Pace, NeverPromisesMoreThanFits, ()) {
  const auto number = [](int least) { return static_cast<double>(*rc::gen::inRange(least, 100)); };
  const double latency = number(1);
  const double per_point = number(0);
  const double per_sample = number(0);
  const auto cost = [&](const Work& work) {
    return latency + per_point * work.new_points + per_sample * work.samples;
  };
  Pace pace;
  for (int round = 0; round < 4; ++round) {
    const Work work{number(0), number(1)};
    pace.record(work, cost(work));
  }
  const Work unit{number(0), number(1)};
  const double seconds = 100 * number(1);
  const double units = pace.fits(unit, seconds);
  RC_ASSERT(units == 0 || cost({units * unit.new_points, units * unit.samples}) <= seconds * 1.001);
}

TEST(Pace, ScalesUpButNotDown) {
  Pace pace;
  pace.record({10, 40}, 1);
  EXPECT_DOUBLE_EQ(pace.fits({1, 4}, 3), 30);
  EXPECT_DOUBLE_EQ(pace.fits({0, 1}, 3), 120);
  EXPECT_EQ(pace.fits({1, 4}, 0.5), 0);
}

TEST(Pace, ForgetsALuckyRound) {
  Pace pace;
  pace.record({10, 40}, 0.1);
  pace.record({20, 80}, 4);
  EXPECT_DOUBLE_EQ(pace.fits({1, 4}, 4), 20);
}

}  // namespace
}  // namespace vectune
