#include "src/results/selection.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

/// What each config costs at each size, in percent. Every row has a 0, its winner.
using Costs = std::vector<std::vector<int>>;

std::vector<Winner> winners_of(const Costs& costs) {
  std::vector<Winner> winners;
  for (const std::vector<int>& row : costs) {
    Race cross;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const double ratio = 1 + row[i] / 100.0;
      cross.standings.push_back(
          {parse_config("block=" + std::to_string(i)), {}, {ratio, ratio, ratio}});
    }
    Winner& winner = winners.emplace_back();
    winner.verdict.race.standings = {cross.standings[std::ranges::find(row, 0) - row.begin()]};
    winner.cross = cross;
  }
  return winners;
}

std::vector<std::int64_t> configs_of(const std::vector<Choice>& choices) {
  std::vector<std::int64_t> configs;
  configs.reserve(choices.size());
  for (const Choice& choice : choices) configs.push_back(choice.standing->config.number("block"));
  return configs;
}

TEST(Selection, OneConfigForAllHasTheLeastWorstCost) {
  const auto winners = winners_of({{0, 3, 9}, {5, 3, 0}, {0, 3, 0}});
  EXPECT_THAT(configs_of(choose_single(winners)), testing::Each(1));
  EXPECT_NEAR(costliest(choose_single(winners)).cost(), 0.03, 1e-9);
}

TEST(Selection, AStaleSizeKeepsItsWinner) {
  auto winners = winners_of({{0, 9}, {1, 0}});
  EXPECT_THAT(configs_of(choose_fewest(winners, 0.02)), testing::ElementsAre(0, 0));
  winners[1].stale = true;
  EXPECT_THAT(configs_of(choose_fewest(winners, 0.02)), testing::ElementsAre(0, 1));
}

RC_GTEST_PROP(Selection, NoSmallerSetOfConfigsStaysWithinTheTolerance, ()) {
  constexpr int configs = 7;
  Costs costs(*rc::gen::inRange(1, 12));
  for (std::vector<int>& row : costs) {
    row = *rc::gen::container<std::vector<int>>(configs,
                                                rc::gen::resize(100, rc::gen::inRange(1, 6)));
    row[*rc::gen::resize(100, rc::gen::inRange(0, configs))] = 0;
  }
  int fewest = configs;
  for (unsigned set = 1; set < 1U << configs; ++set) {
    const auto is_served = [&](const std::vector<int>& row) {
      for (int i = 0; i < configs; ++i) {
        if ((set >> i & 1) != 0 && row[i] <= 1) return true;
      }
      return false;
    };
    if (std::ranges::all_of(costs, is_served)) fewest = std::min(fewest, std::popcount(set));
  }

  const auto winners = winners_of(costs);
  const std::vector<Choice> choices = choose_fewest(winners, 0.015);
  RC_ASSERT(choices.size() == costs.size());
  RC_ASSERT(costliest(choices).cost() <= 0.015);
  RC_ASSERT(static_cast<int>(distinct_configs(choices)) == fewest);
}

TEST(Selection, AToleranceIsAPercentage) {
  EXPECT_DOUBLE_EQ(parse_tolerance(" 0.5 %"), 0.005);
  for (const char* text : {"1", "-1%", "101%", "nan%", "%", "1,5%"})
    EXPECT_TRUE(refused([&] { parse_tolerance(text); }, {"such as 1%"})) << text;
}

}  // namespace
}  // namespace vectune
