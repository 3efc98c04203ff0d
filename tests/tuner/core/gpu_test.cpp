#include "tuner/core/gpu.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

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

TEST(Gpu, AStoredJetsonHasNoPeak) {
  EXPECT_EQ(dram_peak_gbps({.model = {"Orin", 87, 16, 128}, .memory_clock_mhz = 1300}), 0);
}

}  // namespace
}  // namespace vectune
