#include "tuner/lang/quantity.hpp"

#include <gmock/gmock.h>

#include <array>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Quantity parsed(std::string_view text) { return {text, {{"tile"}, {"n"}, {"way", {"up"}}}}; }

std::optional<std::int64_t> at(std::string_view text, std::int64_t n) {
  return parsed(text).value(std::array<std::int64_t, 3>{32, n, 0});
}

TEST(Quantity, HasItsFunctions) {
  EXPECT_EQ(at("cdiv(n, tile)", 64), 2);
  EXPECT_EQ(at("cdiv(n, tile)", 65), 3);
  EXPECT_EQ(at("cdiv(n, tile)", -33), -1);
  EXPECT_EQ(at("max(1, min(n, 2 * tile)) - 1", 100), 63);
  EXPECT_EQ(at("isqrt(n)", 1001 * 1001 - 1), 1000);
  EXPECT_EQ(at("isqrt(n * n - 1)", 3'000'000'000), 2'999'999'999);
  EXPECT_EQ(at("(n)", 7), 7);
}

TEST(Quantity, HasNoValueWhereArithmeticHasNone) {
  EXPECT_EQ(at("cdiv(tile, n)", 0), std::nullopt);
  EXPECT_EQ(at("isqrt(n)", -1), std::nullopt);
  EXPECT_EQ(at("n * n", std::int64_t{1} << 40), std::nullopt);
}

TEST(Quantity, RefusesWhatIsNoNumber) {
  for (const char* text : {"n > 1", "way", "min(n)", "isqrt(n, 2)", "ceil(n)", "1.5", ""})
    EXPECT_THAT([&] { parsed(text); }, ThrowsMessage<Error>(HasSubstr("bad quantity"))) << text;
  std::string deep;
  for (int i = 0; i < 40; ++i) deep += "isqrt(";
  EXPECT_THAT([&] { parsed(deep); }, ThrowsMessage<Error>(HasSubstr("nest")));
}

TEST(Quantity, KeepsOnlyTheOpenVariableInCpp) {
  EXPECT_EQ(code_of(parsed("cdiv(isqrt(n), tile * 2) % 7").nodes(),
                    std::array<std::int64_t, 3>{32, 0, 0}, {{1, "n"}}, Language::cpp),
            "(cdiv(isqrt(n), 64LL) % 7LL)");
}

}  // namespace
}  // namespace vectune
