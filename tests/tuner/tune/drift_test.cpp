#include "tuner/tune/drift.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace vectune {
namespace {

std::vector<double> round_around(double time_us, std::mt19937& rng) {
  std::normal_distribution<double> sample(time_us, 0.02 * time_us);
  std::vector<double> samples(12);
  for (double& each : samples) each = sample(rng);
  return samples;
}

TEST(DriftGauge, LeavesASteadyCardAlone) {
  std::mt19937 rng(1);
  DriftGauge gauge(0);
  int corrected = 0;
  for (int round = 0; round < 100; ++round)
    corrected += gauge.correction(round_around(10, rng)) != 1 ? 1 : 0;
  EXPECT_LE(corrected, 2);
}

TEST(DriftGauge, BringsLaterRoundsToTheScaleOfTheFirst) {
  std::mt19937 rng(1);
  DriftGauge gauge(0);
  EXPECT_EQ(gauge.correction(round_around(13, rng)), 1);
  for (int round = 0; round < 5; ++round)
    EXPECT_NEAR(gauge.correction(round_around(10, rng)), 1.3, 0.04);
  EXPECT_EQ(gauge.correction({}), 1);
}

TEST(DriftGauge, TellsDriftFromRounding) {
  constexpr double step_us = 1.024;
  std::mt19937 rng(1);
  const auto rounded = [&](double time_us) {
    std::vector<double> samples = round_around(time_us, rng);
    for (double& each : samples)
      each = step_us * std::floor(each / step_us + std::uniform_real_distribution()(rng));
    return samples;
  };
  for (const double time_us : {4.1, 4.3, 4.6, 5.0}) {
    DriftGauge gauge(step_us);
    int corrected = 0;
    for (int round = 0; round < 50; ++round)
      corrected += gauge.correction(rounded(time_us)) != 1 ? 1 : 0;
    EXPECT_LE(corrected, 1) << time_us;
    EXPECT_NEAR(gauge.correction(rounded(1.3 * time_us)), 1 / 1.3, 0.06) << time_us;
  }
}

}  // namespace
}  // namespace vectune
