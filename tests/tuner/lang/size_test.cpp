#include "tuner/lang/size.hpp"

#include <rapidcheck.h>

#include <map>

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;

TEST(Size, ReadsEverySpelling) {
  const std::map<std::string, std::uint64_t> spellings = {{"0", 0},
                                                          {"1000000", 1'000'000},
                                                          {"1_000_000", 1'000'000},
                                                          {"1e6", 1'000'000},
                                                          {"1E+6", 1'000'000},
                                                          {"1.1e6", 1'100'000},
                                                          {"2^20", 1 << 20},
                                                          {"2**20", 1 << 20},
                                                          {"1<<20*4", 4 << 20},
                                                          {"16384x16384", 1 << 28},
                                                          {"4M", 4'000'000},
                                                          {"4Mi", 4 << 20},
                                                          {"1.5Ki", 1536},
                                                          {" 3 * 2^10 ", 3072},
                                                          {"10^7+1", 10'000'001},
                                                          {"2^31-1", 2'147'483'647},
                                                          {"2^40", max_size}};
  for (const auto& [text, n] : spellings) EXPECT_EQ(parse_size(text), n) << text;
}

TEST(Size, SaysWhyItRefuses) {
  const std::map<std::string, std::string> reasons = {{"", "write a count"},
                                                      {"many", "write a count"},
                                                      {"4MB", "write a count"},
                                                      {"1 2", "write a count"},
                                                      {"2^", "write a count"},
                                                      {"-1", "negative"},
                                                      {"1-2", "negative"},
                                                      {"1<<2*10", "* comes before <<"},
                                                      {"1.5", "whole number"},
                                                      {"2^41", "limit"},
                                                      {"2^40+1", "limit"},
                                                      {"1e99", "limit"},
                                                      {"2^32x2^32", "limit"},
                                                      {"18446744073709551617", "limit"},
                                                      {std::string(99, '0'), "too long"}};
  for (const auto& reason : reasons) {
    EXPECT_TRUE(refused([&] { parse_size(reason.first); }, {reason.second})) << reason.first;
  }
}

TEST(Size, AnyTextIsASizeOrARefusal) {
  EXPECT_TRUE(rc::check([] {
    const auto letters = rc::gen::elementOf(std::string("0123456789e^*x.+-_kMi "));
    try {
      RC_ASSERT(parse_size(*rc::gen::container<std::string>(*rc::gen::inRange(0, 9), letters)) <=
                max_size);
    } catch (const Error& error) {
      RC_ASSERT(error.kind() == ErrorKind::bad_input);
    }
  }));
}

TEST(Size, ReadsWhatItPrints) {
  EXPECT_EQ(format_size(512), "512");
  EXPECT_EQ(format_size(1024), "2^10");
  EXPECT_TRUE(rc::check([] {
    const auto n = (std::uint64_t{1} << *rc::gen::inRange(0, 41)) - *rc::gen::inRange(0, 2);
    RC_ASSERT(parse_size(format_size(n)) == n);
  }));
}

TEST(Sizes, RangesDoubleAndListsAreSortedWithoutRepeats) {
  EXPECT_THAT(parse_sizes("1000..5000"), ElementsAre(1000, 2000, 4000, 5000));
  EXPECT_THAT(parse_sizes("2^12, 2^10..2^12,7"), ElementsAre(7, 1024, 2048, 4096));
  EXPECT_THAT(parse_sizes("128,256,512"), ElementsAre(128, 256, 512));
  EXPECT_THAT(parse_sizes("65, 536"), ElementsAre(65, 536));
}

// A search of the whole list for each pair would also take quadratic time.
TEST(Sizes, DigitGroupsAreJudgedAtTheirOwnComma) {
  EXPECT_THAT(parse_sizes("1, 100, 21,1000"), ElementsAre(1, 21, 100, 1000));
  EXPECT_THAT(parse_sizes("65 ,536"), ElementsAre(65, 536));
  EXPECT_TRUE(refused([] { parse_sizes("2^10, 7, 65,536"); }, {"one size or several"}));
}

TEST(Sizes, RefusesWhatCannotBeMeant) {
  EXPECT_TRUE(refused([] { parse_sizes("0..8"); }, {"nothing to time"}));
  EXPECT_TRUE(refused([] { parse_sizes("8..4"); }, {"backwards"}));
  EXPECT_TRUE(refused([] { parse_sizes("8,,16"); }, {"not a size"}));
  EXPECT_TRUE(refused([] { parse_sizes("1,000,000"); }, {"one size or several"}));
  EXPECT_TRUE(refused([] { parse_sizes("65,536"); }, {"one size or several"}));
}

TEST(NearestSize, GoesByRatioNotByDifference) { EXPECT_EQ(last_size_nearer(100, 10'000), 1000); }

TEST(NearestSize, TheBoundaryIsExactBeyondThePrecisionOfADouble) {
  EXPECT_TRUE(rc::check([] {
    const auto middle = *rc::gen::inRange<std::uint64_t>(2, max_size);
    RC_ASSERT(last_size_nearer(middle - 1, middle + 1) == middle - 1);
  }));
}

}  // namespace
}  // namespace vectune
