#include "tuner/core/record.hpp"

#include "tests/tuner/core/support.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

TEST(Names, ThoseInDatabasesNeverChange) {
  EXPECT_EQ(parse_race_kind("search"), RaceKind::search);
  EXPECT_EQ(parse_race_kind("playoff"), RaceKind::playoff);
  EXPECT_EQ(parse_race_kind("verdict"), RaceKind::verdict);
  EXPECT_EQ(parse_race_kind("cross"), RaceKind::cross);
  EXPECT_EQ(name_of(TrialStatus::ok), "ok");
  EXPECT_EQ(name_of(TrialStatus::over_limit), "over_limit");
  EXPECT_EQ(name_of(TrialStatus::compile_error), "compile_error");
  EXPECT_EQ(name_of(TrialStatus::wrong_output), "wrong_output");
  EXPECT_EQ(name_of(TrialStatus::crashed), "crashed");
  EXPECT_EQ(name_of(TrialStatus::timed_out), "timed_out");
  EXPECT_EQ(name_of(TrialStatus::out_of_memory), "out_of_memory");
  EXPECT_EQ(name_of(TrialStatus::bad_timer), "bad_timer");
  EXPECT_EQ(fingerprint(""), "ef46db3751d8e999");
}

TEST(Record, DatesHaveOneShapeAndIdsDiffer) {
  EXPECT_THAT(utc_now(), testing::MatchesRegex(R"([0-9]{4}-..-..T..:..:..\.[0-9]{3}Z)"));
  EXPECT_THAT(random_id(), testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_NE(random_id(), random_id());
}

}  // namespace
}  // namespace vectune
