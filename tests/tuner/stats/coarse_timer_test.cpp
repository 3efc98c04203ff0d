#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

constexpr double coarse_us = 1.024;
constexpr std::size_t parts = 6;

/// Rounds both timestamps down, at a random phase. One sample in fifty is an outlier.
class CoarseTimer {
 public:
  std::vector<double> time(double true_us, std::size_t count, double noise) {
    std::vector<double> samples(count);
    for (double& sample : samples) {
      const double delay_us = uniform_(rng_) < 0.02 ? 5 + 50 * uniform_(rng_) : 0;
      const double span_us = true_us * (1 + noise * normal_(rng_)) + delay_us;
      sample = coarse_us * std::floor(span_us / coarse_us + uniform_(rng_));
    }
    return samples;
  }

 private:
  std::mt19937_64 rng_{1};
  std::uniform_real_distribution<double> uniform_;
  std::normal_distribution<double> normal_;
};

TEST(CoarseTimer, MiddleMeanKeepsTheRareTickButNoOutlier) {
  EXPECT_DOUBLE_EQ(middle_mean(std::vector<double>{4, 4, 4, 4, 4, 4, 4, 5, 7}, 1), 4.125);
  EXPECT_DOUBLE_EQ(log_time(std::vector<double>{4, 9, 5}, 1).centre, std::log(4.5));
  EXPECT_DOUBLE_EQ(log_time(std::vector<double>{4, 9, 5}, 0).centre, std::log(5));
}

TEST(CoarseTimer, StepWellUnderTheScatterChangesNothing) {
  const std::vector<double> samples{90, 99, 100, 102, 105, 106, 107, 140};
  EXPECT_EQ(middle_mean(samples, 1), middle_mean(samples));
  EXPECT_EQ(middle_mean_error(samples, 1), middle_mean_error(samples));
  EXPECT_LT(samples_for_one(4, 0.032), 1.05);
}

TEST(CoarseTimer, EqualSamplesStillGiveAnInterval) {
  const std::vector<double> samples(36, 4 * coarse_us);
  EXPECT_TRUE(estimate_time(samples, parts, coarse_us).covers(4.1 * coarse_us));
  EXPECT_TRUE(estimate_ratio(samples, samples, parts, coarse_us).covers(1.03));
}

TEST(CoarseTimer, IntervalsHoldTheTrueTimeAndRatio) {
  constexpr int runs = 200;
  CoarseTimer timer;
  // On a tick, just off one, and between two.
  for (const double true_us : {2.0, 2.56, 4.096, 5.0, 5.2, 10.5, 20.4, 50.0}) {
    for (const auto& [count, noise] : {std::pair{12U, 0.002}, {36U, 0.03}, {150U, 0.002}}) {
      int times = 0;
      int ratios = 0;
      for (int run = 0; run < runs; ++run) {
        const std::vector<double> base = timer.time(true_us, count, noise);
        const std::vector<double> slower = timer.time(1.1 * true_us, count, noise);
        const Estimate time = estimate_time(base, parts, coarse_us);
        ASSERT_GT(time.half_width(), 0);
        times += time.covers(true_us) ? 1 : 0;
        ratios += estimate_ratio(slower, base, parts, coarse_us).covers(1.1) ? 1 : 0;
      }
      EXPECT_GE(times, 0.97 * runs) << true_us << " us, " << count << " samples";
      EXPECT_GE(ratios, 0.97 * runs) << true_us << " us, " << count << " samples";
    }
  }
}

TEST(CoarseTimer, ThreePercentAtFiveMicrosecondsIsFound) {
  constexpr int runs = 50;
  CoarseTimer timer;
  for (const double true_us : {4.6, 5.0, 5.5}) {
    const auto count = static_cast<std::size_t>(12 * samples_for_one(true_us, coarse_us)) * parts;
    int found = 0;
    for (int run = 0; run < runs; ++run) {
      const std::vector<double> base = timer.time(true_us, count, 0.02);
      const std::vector<double> slower = timer.time(1.03 * true_us, count, 0.02);
      found += estimate_ratio(slower, base, parts, coarse_us).low > 1 ? 1 : 0;
    }
    EXPECT_GE(found, 0.9 * runs) << true_us << " us";
  }
}

}  // namespace
}  // namespace vectune
