#include <gtest/gtest.h>

#include "tests/tuner/families/support.hpp"
#include "tuner/check/cases.hpp"

namespace vectune {
namespace {

/// One for each name in the table, so that a new family is held to all of this too.
std::vector<OpPtr> named_ops() {
  return mapped(op_names(), [](const std::string& name) { return op_for({{"op", name}}); });
}

Problem some_problem(const Op& op, Dtype dtype) {
  return problem_at({op.key, dtype}, op.axes.size() == 1 ? Extents{4096} : Extents{16, 256});
}

TEST(Families, AnOpIsFoundAgainByItsKey) {
  for (const OpPtr& op : named_ops()) {
    const OpPtr found = find_op(op->key);
    ASSERT_NE(found, nullptr) << op->key;
    EXPECT_EQ(found->title, op->title);
    EXPECT_EQ(found->source_fingerprint(Dtype::f32), op->source_fingerprint(Dtype::f32));
    EXPECT_FALSE(needs_job(op->key));
  }
  EXPECT_TRUE(needs_job("kernel add in my.cu"));
}

TEST(Families, APlanPassesEveryArrayAndNoOther) {
  for (const OpPtr& op : named_ops()) {
    const Problem problem = some_problem(*op, Dtype::f32);
    std::set<int> passed = {-1};
    for (const PlannedLaunch& launch : op->plan(problem, op->default_config(), 1).launches)
      passed.insert(launch.arrays.begin(), launch.arrays.end());
    EXPECT_EQ(passed.size() - 1, op->arrays(problem).size()) << op->key;
    EXPECT_EQ(*passed.rbegin() + 1, std::ssize(op->arrays(problem))) << op->key;
  }
}

// The worker allocates for the first of them alone.
TEST(Families, TheFirstSmallCaseIsTheLargest) {
  for (const OpPtr& op : named_ops()) {
    const std::vector<CheckCase> cases = check_cases(*op, some_problem(*op, Dtype::f16), 1, 132);
    for (std::size_t i = 2; i < cases.size(); ++i) {
      EXPECT_TRUE(
          std::ranges::equal(cases[i].array_bytes(), cases[1].array_bytes(), std::less_equal<>()))
          << op->key << ' ' << cases[i].name;
    }
  }
}

TEST(Families, OnlyAPointwiseOpIsCheckedInPlace) {
  const auto last_case = [](const OpPtr& op) {
    return check_cases(*op, {{op->key}, 4096}, 1, 132).back();
  };
  EXPECT_EQ(last_case(find_op("add")).places, (std::vector{0, 1, 0}));
  EXPECT_EQ(last_case(expression("c += a")).places, (std::vector{0, 1}));
  EXPECT_EQ(last_case(op_for({{"op", "sum_rows"}, {"rows", "1"}})).places, (std::vector{0, 1}));
}

}  // namespace

}  // namespace vectune
