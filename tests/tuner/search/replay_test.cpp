#include "tuner/search/replay.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/tuner/core/support.hpp"
#include "tuner/search/recording.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;

testing::AssertionResult is_refused(std::string_view csv, std::string_view cause) {
  return refused([&] { replay(csv, {10, 100}, 1); }, {cause});
}

TEST(Replay, ChoosesTheFastestRow) {
  const Replay result = replay(
      "vec,load,samples_us\n4,nc,3.0 3.1\n16,nc,2.0 2.1 2.0 9\n16,cs,\n8,cs,2.6\n", {10, 100}, 1);
  EXPECT_EQ(to_string(result.config), "vec=16,load=nc");
  EXPECT_EQ(result.candidates, 4U);
  EXPECT_LE(result.launches, 100U);
}

TEST(Replay, KeepsTinyLimits) {
  for (const Limits& limits : {Limits{1, 1}, Limits{100, 1}}) {
    const Replay result = replay("a,samples_us\n1,5\n2,6\n3,7\n", limits, 1);
    EXPECT_EQ(result.candidates, 1U);
    EXPECT_EQ(result.launches, 1U);
  }
  EXPECT_TRUE(refused([] { replay("a,samples_us\n1,5\n", {0, 5}, 1); }, {"at least"}));
}

TEST(Replay, SearchesRowsThatAreSparseInTheirGrid) {
  std::string csv = "a,b,c,d,e,samples_us\n";
  for (int row = 0; row < 100; ++row) {
    for (int column = 0; column < 5; ++column) csv += std::to_string(row) + ",";
    csv += std::to_string(100 + std::abs(row - 60)) + "\n";
  }
  EXPECT_EQ(replay(csv, {40, 300}, 1).config.number("a"), 60);
}

TEST(Replay, FailsIfEveryConfigDoes) {
  EXPECT_TRUE(fails(
      [] {
        replay("a,samples_us\n1,\n2,\n", {10, 100}, 1);
      },
      ErrorKind::failed, {"every config"}));
}

TEST(Recording, OnlyColumnsOfIntegersAreOrdered) {
  const Recording recording = parse_recording("a,b,samples_us\n16,1,5\n4,x,5\n-2,1,5\n");
  EXPECT_THAT(recording.parameters.at(0).values, ElementsAre(Value(-2), Value(4), Value(16)));
  EXPECT_THAT(recording.parameters.at(1).values, ElementsAre(Value("1"), Value("x")));
}

TEST(Recording, ReadsWhatSpreadsheetsSave) {
  const Recording recording = parse_recording(
      "\xEF\xBB\xBF\"samples_us\", name\r\n\r\n\"1.5  2e1\r\n3\",\"a,\"\"b\"\"\"\r\n,\r\n,c");
  EXPECT_THAT(recording.parameters.at(0).values, ElementsAre(Value("a,\"b\""), Value("c")));
  EXPECT_THAT(recording.samples_us.at({0}), ElementsAre(1.5, 20, 3));
  EXPECT_TRUE(recording.samples_us.at({1}).empty());
}

TEST(Recording, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty"},
      {std::string("a\0,\0", 4), "UTF-16"},
      {"a;samples_us\n1;2\n", "line 1: no samples_us column"},
      {"samples_us\n1\n", "line 1: no parameter"},
      {"a,a,samples_us\n1,1,1\n", "line 1: two columns are named 'a'"},
      {"a,,samples_us\n1,1,1\n", "line 1: column 2 has no name"},
      {"a,samples_us\n", "line 1: no rows"},
      {"a,samples_us\n1,2\n\n2\n", "line 4: the header has 2 fields, but this row has 1"},
      {"a,samples_us\r\n1,2\r\n01,3\r\n", "line 3: a duplicate of the config on line 2"},
      {"a,samples_us\n,2\n", "line 2: 'a' has no value"},
      {"a,samples_us\n1,\"2\n2,3\n", "line 2: a quote is not closed"},
      {"a,samples_us\n1,\"2\"3\n", "line 2: '3' follows a closing quote"},
  };
  for (const auto& [csv, message] : cases) EXPECT_TRUE(is_refused(csv, message));
  for (const std::string sample : {"0", "-1", "nan", "inf", "1e999", "2us"}) {
    EXPECT_TRUE(is_refused("a,samples_us\n1,2 " + sample, "line 2: the sample '" + sample));
  }
}

TEST(Recording, RefusesMoreValuesThanAnIndexHolds) {
  std::string csv = "a,samples_us\n";
  for (int value = 0; value < 70'000; ++value) csv += std::to_string(value) + ",1\n";
  EXPECT_TRUE(is_refused(csv, "line 65537: 'a' has more than 65535 values"));
}

RC_GTEST_PROP(Replay, AnswersOrRefusesAnyText, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "1,2\n", "2,1 3\n", "x,\n", "1", ",", "\"", "\r", "\n", " ", "1e-300"));
  std::string csv = "a,samples_us\n";
  for (std::size_t i = 0; i < pieces.size() % 7; ++i) csv += pieces[i];
  try {
    RC_ASSERT(replay(csv, {5, 20}, 1).config.find("a") != nullptr);
  } catch (const Error& error) {
    RC_ASSERT(error.kind() == ErrorKind::failed || std::string(error.what()).starts_with("line "));
  }
}

}  // namespace
}  // namespace vectune
