#include "tuner/stats/estimate.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace vectune {
namespace {

constexpr std::size_t group_count = 4;
constexpr int repeats = 2000;

/// Times around 10 us with 2% noise. Each group is off by a bias of its own.
std::vector<double> draw(std::mt19937_64& rng, double bias_deviation) {
  std::normal_distribution<double> normal;
  std::vector<double> samples;
  for (std::size_t group = 0; group < group_count; ++group) {
    const double bias = bias_deviation * normal(rng);
    for (int i = 0; i < 12; ++i) samples.push_back(10 * std::exp(bias + 0.02 * normal(rng)));
  }
  return samples;
}

double coverage(double bias_deviation, std::size_t declared_groups) {
  std::mt19937_64 rng(1);
  double covered = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    covered += estimate_time(draw(rng, bias_deviation), declared_groups, 0).covers(10) ? 1 : 0;
  }
  return covered / repeats;
}

TEST(StudentT, MatchesTheTables) {
  EXPECT_NEAR(student_t(0.95, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_t(0.95, 10), 2.228, 1e-3);
  EXPECT_NEAR(student_t(0.99, 1), 63.657, 1e-3);
  EXPECT_NEAR(student_t(0.99, 2), 9.925, 1e-3);
  EXPECT_NEAR(student_t(0.99, 3), 5.841, 1e-3);
  EXPECT_NEAR(student_t(0.99, 29), 2.756, 1e-3);
  EXPECT_NEAR(student_t(0.99, 1000), 2.581, 1e-3);
}

TEST(MiddleMean, IgnoresTheOuterQuarters) {
  EXPECT_DOUBLE_EQ(middle_mean(std::vector{7.0}), 7);
  EXPECT_DOUBLE_EQ(middle_mean(std::vector{1000.0, 2.0, 0.0, 3.0}), 2.5);
}

TEST(MiddleMean, ErrorIsTheUsualOneWhenNothingIsCut) {
  EXPECT_TRUE(std::isinf(middle_mean_error(std::vector{7.0})));
  EXPECT_DOUBLE_EQ(middle_mean_error(std::vector{1.0, 2.0, 3.0}), 1 / std::sqrt(3.0));
}

TEST(EstimateTime, CoversNinetyNinePercent) { EXPECT_NEAR(coverage(0, 1), 0.99, 0.007); }

TEST(EstimateTime, GroupsWithoutBiasOnlyWidenIt) { EXPECT_GE(coverage(0, group_count), 0.99); }

TEST(EstimateTime, CoversABiasByGroupOnlyIfToldOfTheGroups) {
  EXPECT_NEAR(coverage(0.04, group_count), 0.99, 0.01);
  EXPECT_LT(coverage(0.04, 1), 0.8);
}

TEST(EstimateRatio, PairingCancelsWhatBothShare) {
  std::mt19937_64 rng(1);
  std::normal_distribution<double> normal;
  double covered = 0;
  double half_width = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const std::vector<double> base = draw(rng, 0.1);
    std::vector<double> slower = base;
    for (double& sample : slower) sample *= 1.003 * std::exp(0.001 * normal(rng));
    const Estimate ratio = estimate_ratio(slower, base, group_count, 0);
    covered += ratio.covers(1.003) ? 1 : 0;
    half_width += ratio.half_width();
  }
  EXPECT_GE(covered / repeats, 0.985);
  EXPECT_LT(half_width / repeats, 0.002);
}

RC_GTEST_PROP(EstimateTime, LiesAmongTheSamplesAndInsideItsInterval, ()) {
  const auto ticks =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 10'000)));
  const std::vector<double> samples(ticks.begin(), ticks.end());
  const Estimate time = estimate_time(samples, 1, *rc::gen::element(0.0, 1.0, 1000.0));
  RC_ASSERT(time.covers(time.value));
  RC_ASSERT(time.low >= 0);
  RC_ASSERT(time.value >= std::ranges::min(samples) * (1 - 1e-9));
  RC_ASSERT(time.value <= std::ranges::max(samples) * (1 + 1e-9));
}

}  // namespace
}  // namespace vectune
