#include <map>
#include <set>

#include "tests/tuner/core/support.hpp"
#include "tests/tuner/families/support.hpp"
#include "tuner/cuda/nvrtc.hpp"
#include "tuner/steps/stepped_op.hpp"

namespace vectune {
namespace {

const SteppedOp& add() {
  static const OpPtr op = find_op("add");
  return stepped(*op);
}

const SpaceRules& rules() { return add().rules(); }

const Nvrtc& nvrtc() {
  static const Nvrtc newest(99);
  return newest;
}

Config config(std::string_view text) { return rules().complete(parse_config(text)); }

Shape shape_of(const Config& settings) { return add().steps(settings).front().shape; }

Target target(int arch, Dtype dtype = Dtype::f16, Cache cache = Cache::warm) {
  return {{{"add", dtype, cache}, 1 << 24}, arch};
}

/// Configs of the space that between them use each value of each kernel.
std::vector<Config> covering_configs(const Target& where) {
  const Space space = rules().space(where, {});
  Rng rng(where.arch);
  std::set<std::string> seen;
  std::vector<Config> configs;
  for (int draw = 0; draw < 2000; ++draw) {
    const Config drawn = space.config_at(space.sample(rng).value_or(Point()));
    const std::size_t before = seen.size();
    for (const char* name : {"vec_bytes", "load", "store", "dependent"}) {
      for (const Setting& setting : drawn.settings) {
        if (setting.name == name)
          seen.insert(drawn.word("kernel") + name + to_string(setting.value));
      }
    }
    if (seen.size() > before) configs.push_back(drawn);
  }
  return configs;
}

TEST(Templates, EveryValueInTheSpaceCompilesForItsArchitecture) {
  int compiled = 0;
  for (const int arch : nvrtc().architectures()) {
    if (arch < 75) continue;
    const Target where = target(arch, static_cast<Dtype>(compiled++ % 5));
    std::set<std::string> definitions;
    for (const Config& each : covering_configs(where))
      definitions.insert(add().plan(where.problem, each).unit.source);
    std::string source = add().preamble(where.problem.workload.dtype);
    for (const std::string& definition : definitions) source += definition;
    const Compilation result = nvrtc().compile(source, arch);
    EXPECT_NE(result.cubin, "") << "sm_" << arch;
    EXPECT_EQ(result.log, "") << "sm_" << arch;
  }
  EXPECT_GE(compiled, 5);
}

TEST(Templates, NoTwoHintsGiveTheSameMachineCode) {
  const Workload workload = target(90).problem.workload;
  const auto cubin = [&](const std::string& text) {
    const std::string source = add().preamble(workload.dtype) +
                               step_struct(add().steps(config(text)).front(), "Tuned") +
                               entry_point("add", "Timed", "Tuned");
    return nvrtc().compile(source, 90).cubin;
  };
  std::map<std::string, std::string> by_code = {{cubin("kernel=plain"), "the default"}};
  ASSERT_TRUE(by_code.contains(cubin("resident=1024"))) << "equal code must give equal files";
  for (const Parameter& parameter : templates().space_definition("space.toml").parameters) {
    if (parameter.name != "load" && parameter.name != "store") continue;
    for (const Value& value : parameter.values) {
      const std::string text = parameter.name + '=' + to_string(value);
      if (to_string(value) == "default" || rules().objection(config(text), target(90))) continue;
      const auto [known, is_new] = by_code.emplace(cubin(text), text);
      EXPECT_TRUE(is_new) << text << " repeats " << known->second;
    }
  }
  EXPECT_GT(by_code.size(), 5);
}

TEST(Templates, EachFeatureBeginsAtItsArchitecture) {
  const std::map<std::string, std::pair<int, int>> last_without_and_first_with = {
      {"kernel=async", {75, 80}},   {"load=na256", {75, 80}},       {"kernel=bulk", {89, 90}},
      {"dependent=wait", {89, 90}}, {"prefetch_kib=512", {89, 90}}, {"vec_bytes=32", {90, 100}}};
  for (const auto& [text, archs] : last_without_and_first_with) {
    EXPECT_TRUE(rules().objection(config(text), target(archs.first))) << text;
    EXPECT_FALSE(rules().objection(config(text), target(archs.second))) << text;
    EXPECT_FALSE(rules().objection(config(text), target(newest_arch))) << text;
  }
}

TEST(Templates, DependentLaunchIsWarmOnlyAndNeverReadsThroughTheReadOnlyPath) {
  EXPECT_TRUE(rules().objection(config("dependent=early"), target(90, Dtype::f16, Cache::cold)));
  EXPECT_TRUE(rules().objection(config("dependent=early,load=nc"), target(90)));
}

TEST(Templates, AValueThatAJobNamesIsSearchedThoughItSeemsPointless) {
  const Target small = {{{"add", Dtype::f16, Cache::cold}, 1024}, 90};
  const Config striding = config("waves=2");
  EXPECT_FALSE(rules().space(small, {}).point_of(striding));
  EXPECT_TRUE(rules().space(small, {{{"waves", {0, 2}}}, {}}).point_of(striding));
}

TEST(Templates, TheFingerprintSeesCodeAndNotCommentsOrLayout) {
  const std::string original = code_fingerprint("int a = f(\"x y//z\");\n");
  EXPECT_EQ(code_fingerprint("// Why.\nint a =\r\n    f(\"x y//z\");  // How.\n"), original);
  EXPECT_NE(code_fingerprint("int b = f(\"x y//z\");\n"), original);
  EXPECT_NE(code_fingerprint("int a = f(\"x y//w\");\n"), original);
}

TEST(Shape, TheGridCoversTheArrayOrFailsToLaunch) {
  const Shape tiles = shape_of(config("block=128,unroll=2,vec_bytes=8"));
  EXPECT_EQ(grid_blocks(tiles, 2048, 100), 1);
  EXPECT_EQ(grid_blocks(tiles, 2050, 100), 2);
  EXPECT_GT(grid_blocks(tiles, (1ULL << 43) + 2048, 100), 0x7fffffff);
  EXPECT_EQ(grid_blocks(shape_of(config("waves=2")), 1 << 30, 100), 200);
}

TEST(Shape, ACapOnResidencyLeavesRoomForJustSoManyBlocks) {
  constexpr unsigned per_sm = 228 * 1024;
  constexpr unsigned reserved = 1024;
  constexpr unsigned granule = 128;
  for (const unsigned block : {64, 128, 192, 256}) {
    for (unsigned blocks = 4; blocks * block <= 1536; ++blocks) {
      const unsigned asked = shared_bytes({block, 0, 0, 0, blocks * block}, per_sm, reserved);
      const unsigned taken = (asked + reserved + granule - 1) / granule * granule;
      EXPECT_EQ(per_sm / taken, blocks) << block;
    }
  }
}

}  // namespace
}  // namespace vectune
