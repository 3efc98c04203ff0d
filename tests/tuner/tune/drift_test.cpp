#include "tuner/tune/drift.hpp"

#include <gtest/gtest.h>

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
  DriftGauge gauge;
  int corrected = 0;
  for (int round = 0; round < 100; ++round)
    corrected += gauge.correction(round_around(10, rng)) != 1 ? 1 : 0;
  EXPECT_LE(corrected, 2);
}

TEST(DriftGauge, BringsLaterRoundsToTheScaleOfTheFirst) {
  std::mt19937 rng(1);
  DriftGauge gauge;
  EXPECT_EQ(gauge.correction(round_around(13, rng)), 1);
  for (int round = 0; round < 5; ++round)
    EXPECT_NEAR(gauge.correction(round_around(10, rng)), 1.3, 0.04);
  EXPECT_EQ(gauge.correction({}), 1);
}

}  // namespace
}  // namespace vectune
