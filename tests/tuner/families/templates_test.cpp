#include <map>
#include <set>

#include "tests/tuner/core/support.hpp"
#include "tests/tuner/families/support.hpp"
#include "tuner/cuda/nvrtc.hpp"
#include "tuner/steps/fold.hpp"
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
    for (const char* name :
         {"vec_bytes", "load", "load1", "store", "dependent", "order", "prefetch_kib"}) {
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
      definitions.insert(add().plan(where.problem, each, 1).unit.source);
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
    const Plan plan = add().plan(target(90).problem, config(text), 1);
    std::string source = plan.unit.source;
    replace_all(source, plan.launches.front().entry, "add");
    return nvrtc().compile(add().preamble(workload.dtype) + source, 90).cubin;
  };
  std::map<std::string, std::string> by_code = {{cubin("kernel=plain"), "the default"}};
  ASSERT_TRUE(by_code.contains(cubin("resident=1024"))) << "equal code must give equal files";
  for (const Parameter& parameter : templates().space_definition("space.toml").parameters) {
    if (!is_among(parameter.name, "load load1 load2 store order")) continue;
    for (const Value& value : parameter.values) {
      const std::string text = parameter.name + '=' + to_string(value);
      if (is_among(to_string(value), "default same forward nc") ||
          rules().objection(config(text), target(90)))
        continue;
      const auto [known, is_new] = by_code.emplace(cubin(text), text);
      EXPECT_TRUE(is_new) << text << " repeats " << known->second;
    }
  }
  EXPECT_GT(by_code.size(), 5);
}

TEST(Templates, EachFeatureBeginsAtItsArchitecture) {
  const std::map<std::string, std::pair<int, int>> last_without_and_first_with = {
      {"kernel=async", {75, 80}},
      {"load=na256", {75, 80}},
      {"kernel=bulk", {89, 90}},
      {"dependent=wait", {89, 90}},
      {"vec_bytes=32", {90, 100}}};
  for (const auto& [text, archs] : last_without_and_first_with) {
    EXPECT_TRUE(rules().objection(config(text), target(archs.first))) << text;
    EXPECT_FALSE(rules().objection(config(text), target(archs.second))) << text;
    EXPECT_FALSE(rules().objection(config(text), target(newest_arch))) << text;
  }
}

TEST(Templates, DependentLaunchIsLegalAnywhereButNotSearchedForALoneCall) {
  const Target cold = target(90, Dtype::f16, Cache::cold);
  EXPECT_FALSE(rules().objection(config("dependent=early"), cold));
  EXPECT_FALSE(rules().space(cold, {}).point_of(config("dependent=early")));
  EXPECT_TRUE(rules().space(target(90), {}).point_of(config("dependent=early")));
  EXPECT_TRUE(rules().objection(config("dependent=early,load=nc"), target(90)));
}

TEST(Templates, OnlyArraysThatCannotBeWrittenAreReadThroughTheReadOnlyPath) {
  EXPECT_EQ(add().steps(config("load=nc")).front().loads.front(), "default");
  EXPECT_FALSE(rules().space(target(90), {}).point_of(config("load=nc")));
  const OpPtr rows = op_for({{"op", "sum_rows"}, {"rows", "2"}});
  EXPECT_EQ(stepped(*rows).steps(config("load=nc")).front().loads.front(), "nc");
}

TEST(Templates, EachPairOfHintsIsSearchedOnce) {
  const Space space = rules().space(target(90), {});
  std::multiset<std::string> pairs;
  for (const char* load : {"default", "cs", "na"}) {
    for (const char* first : {"same", "default", "cs", "na"}) {
      for (const char* second : {"same", "default", "cs", "na"}) {
        const Config each =
            config(std::string("load=") + load + ",load1=" + first + ",load2=" + second);
        const Step step = add().steps(each).front();
        if (space.point_of(each)) pairs.insert(step.loads[0] + step.loads[1]);
      }
    }
  }
  EXPECT_EQ(pairs.size(), 9);
  EXPECT_EQ(std::set(pairs.begin(), pairs.end()).size(), 9);
  EXPECT_FALSE(space.point_of(config("load3=cs")));
}

TEST(Templates, OlderGpusPrefetchAndGetNoCapThatTheirSmsAlreadySet) {
  const auto is_searched = [](const char* text, int arch) {
    return rules().space(target(arch), {}).point_of(config(text)).has_value();
  };
  EXPECT_TRUE(is_searched("prefetch_kib=512", 75));
  EXPECT_TRUE(is_searched("block=128,resident=768", 75));
  EXPECT_FALSE(is_searched("resident=1024", 75));
  for (const int arch : {80, 86, 89, 90, 120})
    EXPECT_EQ(is_searched("resident=1536", arch), arch == 80 || arch == 90) << arch;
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
