#include "tuner/core/config.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

TEST(Config, KeepsItsOrderAndTypes) {
  const Config config = parse_config(" kernel = plain, block=256 ,shift=-1");
  EXPECT_EQ(to_string(config), "kernel=plain,block=256,shift=-1");
  EXPECT_EQ(config.word("kernel"), "plain");
  EXPECT_EQ(config.number("block"), 256);
  EXPECT_EQ(config.find("load"), nullptr);
  EXPECT_TRUE(refused([&] { config.number("kernel"); }, {"'kernel'"}));
  EXPECT_TRUE(refused([&] { config.word("load"); }, {"'load'"}));
}

TEST(Config, ItsSettingsAreLimited) {
  std::string text = "a=1";
  for (int i = 1; i < 256; ++i) text += ",a" + std::to_string(i) + "=1";
  EXPECT_EQ(parse_config(text).settings.size(), 256);
  for (const std::string& longer : {text + ",b=1", std::string(999, ','), std::string(999, '=')})
    EXPECT_TRUE(refused([&] { parse_config(longer); }, {"limit of 256 settings"}));
}

TEST(Config, HoldsNothingThatCouldBecomeCode) {
  for (const char* text : {"", "block", "block=", "=1", "a=1,", "a=b=c", "a=1;exit(1)", "a=*/",
                           "a=x y", "1a=2", "a=99999999999999999999", "a=\xC3\xA9"}) {
    EXPECT_TRUE(refused([&] { parse_config(text); }, {"name=value"})) << text;
  }
  EXPECT_TRUE(refused([] { parse_config("a=1,a=1"); }, {"twice"}));
}

}  // namespace
}  // namespace vectune
