#include "tuner/stats/timer_step.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace vectune {
namespace {

using Spans = std::vector<double>;

/// As the driver gives them: in milliseconds, in a float.
Spans spans_between(double low_us, double high_us, double step_us, std::mt19937_64& rng) {
  Spans spans(64);
  for (double& span : spans) {
    span = std::uniform_real_distribution(low_us, high_us)(rng);
    if (step_us > 0) span = step_us * std::round(span / step_us);
    span = 1000.0 * static_cast<float>(span / 1000);
  }
  return spans;
}

TEST(TimerStep, IsFoundInShortAndLongSpans) {
  std::mt19937_64 rng(1);
  for (const double step_us : {0.032, 1.024 / 3, 0.5, 1.0, 1.024, 2.048}) {
    for (const double low_us : {2.0, 20.0, 200.0}) {
      EXPECT_NEAR(find_timer_step(spans_between(low_us, low_us + 5, step_us, rng)), step_us, 1e-5)
          << low_us;
    }
  }
}

TEST(TimerStep, SurvivesFewDecimalsStraysAndBadSpans) {
  std::mt19937_64 rng(1);
  Spans spans = spans_between(550, 600, 1.024, rng);
  for (double& span : spans) span = std::round(10 * span) / 10;
  spans.insert(spans.end(), {560.6, 0, -1, std::nan(""), 1e30});
  EXPECT_NEAR(find_timer_step(spans), 1.024, 0.002);
}

TEST(TimerStep, SurvivesAJitterOfAFinerStep) {
  std::mt19937_64 rng(1);
  Spans spans = spans_between(2, 12, 1.024, rng);
  for (double& span : spans) span += 0.032 * std::uniform_int_distribution(-1, 1)(rng);
  EXPECT_NEAR(find_timer_step(spans), 1.024, 0.01);
}

TEST(TimerStep, FewSpansOffTheCommonestTickDecide) {
  Spans spans(95, 4.096);
  spans.insert(spans.end(), {5.12, 5.12, 5.12, 6.144});
  EXPECT_NEAR(find_timer_step(spans), 1.024, 1e-9);
}

TEST(TimerStep, IsZeroWithoutALattice) {
  std::mt19937_64 rng(1);
  EXPECT_EQ(find_timer_step(Spans()), 0);
  EXPECT_EQ(find_timer_step(Spans(10, 4.096)), 0);
  for (const double high_us : {2.01, 3.0, 50.0})
    EXPECT_EQ(find_timer_step(spans_between(2, high_us, 0, rng)), 0) << high_us;
}

}  // namespace
}  // namespace vectune
