#include "tuner/core/text.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

TEST(Names, AMisspellingGetsTheClosestAndTheList) {
  EXPECT_TRUE(refused([] { parse_dtype("bf61"); }, {"'bf61'", "Did you mean", "f16, bf16, f32"}));
  EXPECT_TRUE(refused([] { parse_cache("wram"); }, {"Did you mean 'warm'?"}));
}

TEST(Text, AQuoteIsOneShortLine) {
  EXPECT_EQ(quote("a\n\x1b[31m"), "'a  [31m'");
  EXPECT_EQ(quote(std::string(500, 'x')), "'" + std::string(60, 'x') + "...'");
}

}  // namespace
}  // namespace vectune
