#include "tuner/stats/steadiness.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

namespace vectune {
namespace {

bool is_steady(const Steadiness& found) { return !found.two_groups && !found.drift; }

constexpr int allocations = 6;

struct Noise {
  double time_us = 0;
  double scatter = 0;
  int count = 0;
  double step_us = 0.032;
};

/// Skewed samples in timer steps, with outliers, on allocations that differ by up to 1%. `factor`
/// is given the share of the race that has passed.
Steadiness judge(std::mt19937_64& rng, const Noise& noise,
                 const std::function<double(double)>& factor) {
  std::normal_distribution<double> normal;
  std::exponential_distribution<double> tail;
  std::uniform_real_distribution<double> uniform;
  std::vector<double> samples;
  double bias = 0;
  for (int i = 0; i < noise.count; ++i) {
    if (i % (noise.count / allocations) == 0) bias = 0.01 * uniform(rng);
    const double outlier = uniform(rng) < 0.02 ? uniform(rng) : 0;
    const double time_us = noise.time_us * factor(1.0 * i / noise.count) *
                           (1 + bias + outlier + noise.scatter * (normal(rng) / 2 + tail(rng)));
    samples.push_back(std::floor(time_us / noise.step_us + uniform(rng)) * noise.step_us);
  }
  return judge_steadiness(samples, allocations, noise.step_us);
}

TEST(Steadiness, RarelyAlarmsOnOrdinaryNoise) {
  std::mt19937_64 rng(1);
  for (const Noise& noise :
       {Noise{1, 0.005, 120}, Noise{4, 0.08, 30}, Noise{4, 0.08, 120}, Noise{39, 0.02, 48},
        Noise{520, 0.0002, 60}, Noise{2.5, 0.002, 120, 1.024}, Noise{5.5, 0.03, 120, 1.024},
        Noise{20, 0.002, 60, 1.024}, Noise{10, 0.002, 120, 4}}) {
    int alarms = 0;
    for (int repeat = 0; repeat < 400; ++repeat)
      alarms += is_steady(judge(rng, noise, [](double) { return 1; })) ? 0 : 1;
    EXPECT_LE(alarms, 4) << noise.time_us << " us, " << noise.count << " samples";
  }
}

TEST(Steadiness, FindsTwoGroupsThatAlternate) {
  std::mt19937_64 rng(1);
  const Steadiness found =
      judge(rng, {890, 0.002, 120}, [&](double) { return rng() % 3 == 0 ? 1.07 : 1; });
  const TwoGroups groups = found.two_groups.value_or(TwoGroups());
  EXPECT_NEAR(groups.fast_us, 895, 5);
  EXPECT_NEAR(groups.slow_us, 958, 5);
  EXPECT_NEAR(groups.slow_share, 0.33, 0.1);
  EXPECT_FALSE(groups.by_allocation);
  EXPECT_FALSE(found.drift);
}

TEST(Steadiness, TellsWhenGroupsFollowAllocations) {
  std::mt19937_64 rng(1);
  const Steadiness found = judge(rng, {890, 0.002, 96}, [](double passed) {
    return passed >= 0.5 && passed < 0.83 ? 1.07 : 1;
  });
  EXPECT_TRUE(found.two_groups.value_or(TwoGroups()).by_allocation);
  EXPECT_FALSE(found.drift);
}

TEST(Steadiness, FindsDriftInEitherDirection) {
  std::mt19937_64 rng(1);
  for (const double change : {0.06, -0.06}) {
    const Steadiness found =
        judge(rng, {500, 0.002, 60}, [&](double passed) { return 1 + change * passed; });
    const Drift drift = found.drift.value_or(Drift());
    EXPECT_NEAR(drift.end_us / drift.start_us, 1 + change * 5 / 6, 0.015);
    EXPECT_FALSE(found.two_groups);
  }
}

TEST(Steadiness, SeesThroughACoarseTimer) {
  std::mt19937_64 rng(1);
  const Noise noise{10, 0.002, 600, 1.024};
  const Steadiness split = judge(rng, noise, [&](double) { return rng() % 3 == 0 ? 1.7 : 1; });
  EXPECT_NEAR(split.two_groups.value_or(TwoGroups()).slow_us, 17.1, 0.2);
  const Steadiness rising = judge(rng, noise, [](double passed) { return 1 + 0.1 * passed; });
  EXPECT_TRUE(rising.drift);
  EXPECT_FALSE(rising.two_groups);
}

TEST(Steadiness, SaysNothingOfFewOrEqualSamples) {
  EXPECT_TRUE(is_steady(judge_steadiness({}, 1, 0)));
  EXPECT_TRUE(is_steady(judge_steadiness(std::vector<double>{1, 1, 1, 9, 9, 9}, 1, 0)));
  EXPECT_TRUE(is_steady(judge_steadiness(std::vector<double>(60, 4.1), allocations, 0)));
}

}  // namespace
}  // namespace vectune
