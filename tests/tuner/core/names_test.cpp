#include "tests/tuner/core/support.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

TEST(Dtype, TakesTheNamesUsersKnow) {
  for (const char* name : {"f16", "F16", "half", "fp16", " Float16 ", "torch.float16"}) {
    EXPECT_EQ(parse_dtype(name), Dtype::f16) << name;
  }
  EXPECT_EQ(parse_dtype("bfloat16"), Dtype::bf16);
  EXPECT_EQ(parse_dtype("float"), Dtype::f32);
  EXPECT_EQ(parse_dtype("double"), Dtype::f64);
  EXPECT_EQ(parse_dtype("int32"), Dtype::i32);
}

TEST(Dtype, KnowsItsWidth) {
  for (const auto& [name, bytes] : std::initializer_list<std::pair<std::string, int>>{
           {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}, {"i32", 4}}) {
    EXPECT_EQ(name_of(parse_dtype(name)), name);
    EXPECT_EQ(element_bytes(parse_dtype(name)), bytes);
  }
}

TEST(Names, AMisspellingGetsTheClosestAndTheList) {
  EXPECT_TRUE(refused([] { parse_dtype("bf61"); }, {"'bf61'", "Did you mean", "f16, bf16, f32"}));
  EXPECT_TRUE(refused([] { parse_cache("wram"); }, {"Did you mean 'warm'?"}));
}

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

TEST(Config, KeepsItsOrderAndTypes) {
  const Config config = parse_config(" kernel = plain, block=256 ,shift=-1");
  EXPECT_EQ(to_string(config), "kernel=plain,block=256,shift=-1");
  EXPECT_EQ(config.word("kernel"), "plain");
  EXPECT_EQ(config.number("block"), 256);
  EXPECT_EQ(config.find("load"), nullptr);
  EXPECT_TRUE(refused([&] { config.number("kernel"); }, {"'kernel'"}));
  EXPECT_TRUE(refused([&] { config.word("load"); }, {"'load'"}));
}

TEST(Config, HoldsNothingThatCouldBecomeCode) {
  for (const char* text : {"", "block", "block=", "=1", "a=1,", "a=b=c", "a=1;exit(1)", "a=*/",
                           "a=x y", "1a=2", "a=99999999999999999999", "a=\xC3\xA9"}) {
    EXPECT_TRUE(refused([&] { parse_config(text); }, {"name=value"})) << text;
  }
  EXPECT_TRUE(refused([] { parse_config("a=1,a=1"); }, {"twice"}));
}

TEST(Gpu, MatchesWholeWordsInAnyCase) {
  const GpuModel a100{"NVIDIA A100-SXM4-80GB", 80, 108, 5120};
  for (const char* pattern :
       {"a100", "A100 80gb", "80 GB a100", "NVIDIA A100-SXM4-80GB", "sm_80"}) {
    EXPECT_TRUE(matches(a100, pattern)) << pattern;
  }
  for (const char* pattern : {"a10", "a100 40gb", "h100", "", " - "}) {
    EXPECT_FALSE(matches(a100, pattern)) << pattern;
  }
}

TEST(Gpu, ADescriptionTellsModelsOfOneNameApart) {
  const GpuModel whole{"NVIDIA H100\nPCIe", 90, 114, 5120};
  const GpuModel slice{whole.name, 90, 14, 640};
  EXPECT_EQ(describe(whole), "NVIDIA H100 PCIe (sm_90, 114 SMs, 5120-bit)");
  EXPECT_TRUE(matches(whole, describe(whole)));
  EXPECT_FALSE(matches(slice, describe(whole)));
}

TEST(Gpu, ThePeakIsTheDataSheets) {
  const Device a100{.model = {"A100 40GB", 80, 108, 5120}, .memory_clock_mhz = 1215};
  EXPECT_NEAR(dram_peak_gbps(a100), 1555, 1);
}

TEST(Record, DatesHaveOneShapeAndIdsDiffer) {
  EXPECT_THAT(utc_now(), testing::MatchesRegex(R"([0-9]{4}-..-..T..:..:..\.[0-9]{3}Z)"));
  EXPECT_THAT(random_id(), testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_NE(random_id(), random_id());
}

TEST(Text, AQuoteIsOneShortLine) {
  EXPECT_EQ(quote("a\n\x1b[31m"), "'a  [31m'");
  EXPECT_EQ(quote(std::string(500, 'x')), "'" + std::string(60, 'x') + "...'");
}

}  // namespace
}  // namespace vectune
