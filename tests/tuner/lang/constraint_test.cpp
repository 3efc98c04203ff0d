#include "tuner/lang/constraint.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

Constraint parse(std::string_view text) {
  return {text, {{"block", {}}, {"unroll", {}}, {"load", {"default", "nc"}}}};
}

/// With block 256, unroll 4 and the nc load.
bool holds(std::string_view text) {
  return parse(text).holds(std::vector<std::int64_t>{256, 4, 1});
}

TEST(Constraint, ReadsTheSpellingsOfCAndPython) {
  for (const char* text :
       {"block * unroll <= 1024", "2 + unroll * 3 == 14", "block - 200 - 50 == 6",
        "block // 100 == 2 && block / 100 == 2", "64 <= block <= 256", "unroll in [1, 4]",
        "unroll not in (1, 2)", "load == 'nc'", "\"default\" != load", "not block < 256",
        "block == 256 or block == 1 and unroll == 1", "!(unroll > 4) || unroll < -1"}) {
    EXPECT_TRUE(holds(text)) << text;
  }
  for (const char* text : {"block * unroll < 1024", "64 <= block <= 128", "load in ['default']",
                           "(block == 256 or block == 1) and unroll == 1", "block % 3 == 0"}) {
    EXPECT_FALSE(holds(text)) << text;
  }
}

TEST(Constraint, TakesABareParameterAsACondition) {
  for (const char* text : {"unroll", "!unroll || block == 256", "block and not not unroll"})
    EXPECT_TRUE(holds(text)) << text;
  EXPECT_FALSE(parse("unroll").holds(std::vector<std::int64_t>{256, 0, 1}));
  EXPECT_FALSE(holds("not unroll"));
}

TEST(Constraint, DividingByZeroOrOverflowingRulesAConfigOut) {
  EXPECT_FALSE(holds("block / (unroll - 4) >= 0"));
  EXPECT_FALSE(holds("block * 9223372036854775807 != 1"));
  EXPECT_TRUE(holds("unroll == 4 or block / (unroll - 4) > 0"));
}

TEST(Constraint, BracketsAndSpellingDoNotChangeItsIdentity) {
  const std::string plain = parse("block*unroll <= 1024 and load == 'nc'").canonical();
  EXPECT_EQ(parse("((block * unroll <= 1024) && (load == \"nc\"))").canonical(), plain);
  EXPECT_NE(parse("block*unroll < 1024 and load == 'nc'").canonical(), plain);
}

TEST(Constraint, AFaultIsNamedAndPointedAt) {
  EXPECT_TRUE(refused([] { parse("block = 3"); }, {"'=='", "\n  block = 3\n        ^"}));
  EXPECT_TRUE(refused([] { parse("blok > 3"); }, {"blok", "block"}));
  EXPECT_TRUE(refused([] { parse("load == nc"); }, {"in quotes"}));
  EXPECT_TRUE(refused([] { parse("load < 'nc'"); }, {"expected a number"}));
  EXPECT_TRUE(refused([] { parse("block * 2"); }, {"expected a comparison"}));
  EXPECT_TRUE(refused([] { parse("(block > 2"); }, {"expected ')'"}));
  EXPECT_TRUE(refused([] { parse(""); }, {"expected a parameter"}));
}

TEST(Constraint, LengthAndNestingAreLimited) {
  EXPECT_TRUE(holds(std::string(32, '(') + "block > 1" + std::string(32, ')')));
  EXPECT_TRUE(refused([] { parse(std::string(33, '(')); }, {"32 deep"}));
  EXPECT_TRUE(refused([] { parse(std::string(1001, ' ')); }, {"1000 characters"}));
}

RC_GTEST_PROP(Constraint, AgreesWithTheCompiler, (std::int16_t a, std::int16_t b, std::int16_t c)) {
  const std::int64_t value = a + std::int64_t{b} * 256 - c % 4;
  RC_ASSERT(holds(fmt::format("{} + {} * block - {} % unroll == {}", a, b, c, value)));
  RC_ASSERT(holds(fmt::format("{} < {} <= {}", a, b, c)) == (a < b && b <= c));
}

}  // namespace
}  // namespace vectune
