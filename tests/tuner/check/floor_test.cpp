#include <gtest/gtest.h>

#include <random>

#include "tuner/check/judge.hpp"

namespace vectune {
namespace {

/// Of so many results, each made from its index and a normal deviate.
double floor_for(int count, const std::function<double(int, double)>& result, unsigned seed = 1) {
  std::mt19937 rng(seed);
  std::normal_distribution<double> normal;
  std::vector<Word> bins(binades);
  for (int i = 0; i < count; ++i) ++bins[same_bits<Word>(result(i, normal(rng))) >> 52 & 0x7ff];
  return floor_of(bins.data());
}

constexpr int many = 100'000;

TEST(Floor, IsTheRootMeanSquareOfSumsThatCancel) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    EXPECT_NEAR(floor_for(
                    2000, [](int, double x) { return 30 * x; }, seed),
                30, 6)  // It sees only exponents.
        << seed;
  }
  EXPECT_NEAR(floor_for(many, [](int, double x) { return 1e200 * x; }), 1e200, 1e199);
  EXPECT_NEAR(floor_for(1, [](int, double) { return 3; }), 3, 1);
}

TEST(Floor, IgnoresMasksOfAnyShare) {
  for (const double mask : {-100.0, -1e4, -1e9, -HUGE_VAL}) {
    for (const int kept : {many - 1, many / 2, many / 100, 10}) {
      EXPECT_NEAR(floor_for(many, [=](int i, double x) { return i < kept ? x : mask; }), 1, 0.5)
          << mask << ' ' << kept;
    }
  }
  EXPECT_LE(floor_for(many, [](int i, double) { return i % 2 == 0 ? 0 : -1e9; }), 1);
}

TEST(Floor, IgnoresLargeResultsOfManySizes) {
  EXPECT_NEAR(floor_for(many, [](int i, double x) { return i % 2 == 0 ? x : 1e9 * x; }), 1, 0.5);
  EXPECT_LT(
      floor_for(many, [](int i, double x) { return i % 10 == 0 ? std::exp(20 * std::abs(x)) : x; }),
      5);
}

TEST(Floor, LiesFarBelowTheLargestOfASoftmax) {
  EXPECT_LT(floor_for(many, [](int, double x) { return std::exp(5 * x - 22); }), 1e-6);
}

TEST(Floor, IsNotDrawnDownByATailOrByTheNoiseOfAFewZeros) {
  const auto gelu = [](int, double x) { return 5 * x * std::erfc(-10 * x / std::sqrt(2)); };
  EXPECT_NEAR(floor_for(many, gelu), 7, 1);
  EXPECT_NEAR(
      floor_for(many,
                [](int i, double x) { return i % 200 == 0 ? 1e-8 * x : std::round(100 * x); }),
      100, 15);
}

TEST(Floor, CountsTheZerosOfSparseResults) {
  EXPECT_NEAR(floor_for(many, [](int i, double x) { return i % 100 == 0 ? x : 0; }), 0.1, 0.02);
  EXPECT_EQ(floor_for(many, [](int, double) { return 0; }), 0);
}

}  // namespace
}  // namespace vectune
