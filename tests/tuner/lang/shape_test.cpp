#include "tuner/lang/shape.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

using testing::ElementsAre;

std::vector<Extents> matrices(std::string_view text) {
  return parse_shapes(text, {"rows", "cols"}, 256);
}

TEST(Shapes, AreReadAsPeopleTypeThem) {
  for (const char* text : {"8192x768", "8192X768", " 8192 × 768 ", "2^13 x 3*256", "8Kix7_68"}) {
    EXPECT_THAT(matrices(text), ElementsAre(Extents{8192, 768})) << text;
    EXPECT_THAT(parse_shape(text, {"rows", "cols"}), ElementsAre(8192, 768)) << text;
  }
  EXPECT_THAT(parse_shape("16x4096", {"n"}), ElementsAre(65536));
}

TEST(Shapes, RangesExpandAndTheLastAxisOrdersThem) {
  const std::vector<Extents> shapes = matrices("1..3x10..20, 2x20,64x5");
  EXPECT_EQ(shapes_flag(shapes), "--shapes 64x5,1x10,2x10,3x10,1x20,2x20,3x20");
  EXPECT_EQ(matrices(shapes_word(shapes)), shapes);
  EXPECT_EQ(shapes_flag(parse_shapes("4096, 100", {"rows"}, 256)), "--sizes 100,2^12");
}

TEST(Shapes, BadOnesAreRefusedWithTheCause) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"8192", "rows x cols"},     {"2x3x4", "3 sides"},
      {"8,192x768", "1 side"},     {"16x", "a side is missing"},
      {"0x16", "nothing to time"}, {"16xcols", "not a size"},
      {"2^27x2^27", "2^53"},       {"2^41x2", "2^40"},
      {"8..4x2", "backwards"},     {"1..2^19x1..2^19", "limit of 256"}};
  for (const auto& each : cases)
    EXPECT_TRUE(refused([&] { matrices(each.first); }, {each.second})) << each.first;
  EXPECT_TRUE(refused([] { parse_shape("2^32x2^32", {"rows", "cols"}); }, {"2^53"}));
  EXPECT_TRUE(refused([] { parse_shapes("16x4096", {"n"}, 256); }, {"one axis n", "--sizes"}));
  EXPECT_TRUE(refused([] { parse_shapes("65,536", {"n"}, 256); }, {"one size or several"}));
}

}  // namespace
}  // namespace vectune
