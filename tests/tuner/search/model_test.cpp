#include <gtest/gtest.h>

#include "tests/tuner/search/support.hpp"
#include "tuner/search/learn.hpp"
#include "tuner/search/ledger.hpp"

namespace vectune {
namespace {

TEST(Matrix, SolvesAndInverts) {
  constexpr std::size_t size = 21;
  const auto entry = [](std::size_t i, std::size_t j) {
    return std::pow(0.5F, static_cast<float>(std::max(i, j) - std::min(i, j)));
  };
  Triangle matrix(size);
  Vector column;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) matrix[i].push_back(entry(i, j));
    column.push_back(entry(i, 13));
  }
  const Triangle lower = cholesky(matrix);
  const Vector unit = solve(lower, column);
  for (std::size_t i = 0; i < size; ++i) EXPECT_NEAR(unit[i], i == 13 ? 1 : 0, 1e-5);

  // The inverse of this matrix is known to be tridiagonal.
  const Triangle inverted = inverse(lower);
  EXPECT_NEAR(inverted[9][9], 5.0 / 3, 1e-5);
  EXPECT_NEAR(inverted[9][8], -2.0 / 3, 1e-5);
  EXPECT_NEAR(inverted[9][2], 0, 1e-5);
}

TEST(Learn, TellsOrderedUnorderedAndIdleParametersApart) {
  const Space space = grid({8, 8, 8});
  Rng rng(1);
  std::vector<Datum> data;
  for (int i = 0; i < 100; ++i) {
    const Point point = space.sample(rng).value_or(Point());
    const float score = static_cast<float>(point[0]) / 3 + static_cast<float>(point[1] % 2) - 1.7F;
    data.push_back({point, score, 0.001F});
  }
  const Hyperparameters prior = prior_shape(space.parameters());
  const std::vector<Sensitivity> found = learn_shape(prior, prior, data, 30).parameters;
  const auto one_step = [&](int p) { return found[p].change + found[p].step; };
  EXPECT_LT(one_step(2), one_step(0) / 2);
  EXPECT_LT(found[0].change / found[0].step, found[1].change / found[1].step);
}

std::vector<Observation> round_of(const std::vector<double>& times) {
  std::vector<Observation> round;
  for (const double time : times) {
    const auto index = static_cast<std::uint16_t>(round.size());
    round.push_back({{index}, {time * 0.99, time, time * 1.01}});
  }
  return round;
}

double time_of_newcomer(const std::vector<double>& second_round) {
  Ledger ledger(grid({5}), {}, 0);
  ledger.record(round_of({10, 10, 10, 10}));
  ledger.record(round_of(second_round));
  return std::exp(ledger.at({4}).centre);
}

TEST(Ledger, CorrectsDriftButNotChanceOrOneOutlier) {
  EXPECT_NEAR(time_of_newcomer({12, 12, 12, 12, 24}), 20, 1e-9);
  EXPECT_NEAR(time_of_newcomer({10.1, 10.1, 10.1, 10.1, 24}), 24, 1e-9);
  EXPECT_NEAR(time_of_newcomer({10, 10, 10, 15, 24}), 24, 1e-9);
}

}  // namespace
}  // namespace vectune
