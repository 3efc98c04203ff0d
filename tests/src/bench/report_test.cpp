#include "src/bench/report.hpp"

#include <gmock/gmock.h>

#include <random>

#include "src/bench/diagnosis.hpp"
#include "src/report/json.hpp"
#include "tests/tuner/families/support.hpp"

namespace vectune {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Role = Runner::Role;

constexpr std::uint64_t large = 1 << 26;

OpPtr add() { return expression("c = a + b"); }

/// With 0.2% noise, which depends only on the time.
std::vector<double> samples(double time_us) {
  std::mt19937_64 rng(static_cast<std::uint64_t>(1000 * time_us));
  std::normal_distribution<double> noise(1, 0.002);
  std::vector<double> drawn(60);
  for (double& sample : drawn) sample = time_us * noise(rng);
  return drawn;
}

Runner runner(Role role, const Config& config, double time_us) {
  return {{role}, config, {config, TrialStatus::ok, "", samples(time_us)}};
}

struct Times {
  double winner, copy, read, write;
};

/// On a card with the figures of an H100.
Benchmark race(const OpPtr& op, Dtype dtype, Cache cache, std::uint64_t n, const Times& us) {
  return {.op = op,
          .problem = {{op->key, dtype, cache}, n},
          .device = {{"Made-up GPU", 90, 132, 5120}, 80ULL << 30, 50 << 20, 1980, 2619},
          .runners = {runner(Role::winner, op->default_config(), us.winner),
                      runner(Role::copy, {}, us.copy)},
          .allocations = 6,
          .empty_us = samples(cache == Cache::cold ? 3.7 : 1),
          .read_pass_us = samples(us.read),
          .write_pass_us = samples(us.write),
          .health = {{1980}, {1980}}};
}

Benchmark large_f32() { return race(add(), Dtype::f32, Cache::cold, large, {262, 270, 179, 84.5}); }
Benchmark large_bf16() { return race(add(), Dtype::bf16, Cache::cold, large, {133, 139, 96, 44}); }

Runner& add_user(Benchmark& benchmark, double time_us) {
  return benchmark.runners.emplace_back(
      runner(Role::user, parse_config("block=256,per_thread=1"), time_us));
}

Diagnosis diagnosis(const Benchmark& each) { return diagnose(each, scores_of(each)); }
std::string text(const Benchmark& each) { return bench_text({&each, 1}); }
Json json(const Benchmark& each) { return Json::parse(bench_json({&each, 1}))["results"][0]; }

TEST(Diagnosis, NamesTheLimit) {
  const OpPtr update = expression("c += a + b");
  const OpPtr heavy = expression("c = tan(a) + pow(a, b) * erf(b)");
  const auto cold = Cache::cold;
  const auto warm = Cache::warm;
  struct Case {
    Benchmark benchmark;
    Limit limit;
    bool has_ceiling, nothing_left;
  };
  const std::vector<Case> cases = {
      {race(add(), Dtype::f16, cold, 1024, {4, 4.2, 3.9, 3.8}), Limit::launch, false, true},
      {race(heavy, Dtype::f16, cold, 1024, {5.5, 4.2, 3.9, 3.8}), Limit::launch, false, false},
      {race(update, Dtype::f32, cold, 1000000, {9.7, 9.5, 8.8, 4.9}), Limit::launch, false, false},
      {race(update, Dtype::f32, warm, 1000000, {2.7, 3, 2.2, 1.5}), Limit::launch, false, false},
      {race(update, Dtype::f32, warm, 2000000, {6, 4.4, 3, 1.8}), Limit::l2, false, false},
      {race(add(), Dtype::f16, warm, 10000000, {20, 21, 9, 5}), Limit::dram, false, false},
      {race(update, Dtype::f32, cold, large, {346, 360, 262, 84}), Limit::dram, true, true},
      {race(update, Dtype::f32, warm, large, {400, 360, 262, 84}), Limit::dram, true, false},
      {race(heavy, Dtype::f16, cold, 1000000, {19, 7, 6, 4.5}), Limit::arithmetic, false, false},
      {race(heavy, Dtype::f16, cold, large, {900, 139, 96, 44}), Limit::arithmetic, true, false},
      {race(heavy, Dtype::f32, cold, large, {265, 270, 179, 84}), Limit::dram, true, true},
      {race(find_op("sum"), Dtype::f32, cold, 52428800, {79, 76, 77, 3.8}), Limit::dram, true,
       true},
      {race(find_op("sum"), Dtype::f32, warm, 1024, {3, 1.3, 1.2, 1}), Limit::launch, false, false},
      {race(find_op("sum"), Dtype::f32, cold, 52428800, {200, 76, 77, 3.8}), Limit::kernel, true,
       false}};
  for (const Case& each : cases) {
    SCOPED_TRACE(text(each.benchmark));
    const Diagnosis found = diagnosis(each.benchmark);
    EXPECT_EQ(name_of(found.limit), name_of(each.limit));
    EXPECT_EQ(found.ceiling_us.has_value(), each.has_ceiling);
    EXPECT_EQ(found.nothing_left, each.nothing_left);
  }
}

TEST(Diagnosis, TakesTheOnlyPassAsTheCeiling) {
  Benchmark benchmark = large_f32();
  benchmark.read_pass_us.clear();
  EXPECT_NEAR(diagnosis(benchmark).ceiling_us.value_or(0), 84.5, 0.2);
}

TEST(BenchJson, CountsWorkAndComparesWithTheBest) {
  Benchmark benchmark = large_f32();
  benchmark.runners[1] = runner(Role::copy, {}, 250);
  benchmark.runners.push_back(runner(Role::given, parse_config("block=64"), 262.01));
  add_user(benchmark, 524);
  const Json result = json(benchmark);
  const auto measured = [&](int i) { return result["runners"][i]["measured"]; };
  EXPECT_EQ(result["bytes"], 12 * large);
  EXPECT_EQ(result["diagnosis"]["limit"], "dram");
  EXPECT_NEAR(measured(0)["gbps"], 3074, 5);
  EXPECT_NEAR(measured(0)["gflops"], 256, 1);
  EXPECT_NEAR(measured(0)["share_of_peak"], 0.917, 0.002);
  EXPECT_NEAR(measured(0)["share_of_ceiling"], 0.992, 0.002);
  EXPECT_THAT((std::vector<std::string>{measured(0)["outcome"], measured(2)["outcome"]}),
              testing::UnorderedElementsAre("best", "cannot_tell"));
  EXPECT_EQ(measured(1)["outcome"], "faster");
  EXPECT_TRUE(measured(1)["gflops"].is_null());
  EXPECT_EQ(measured(3)["outcome"], "slower");
  EXPECT_NEAR(measured(3)["ratio"], 2, 0.01);
}

TEST(BenchText, SaysWhenNothingIsLeftAndWhenL2Serves) {
  EXPECT_THAT(text(large_f32()), AllOf(HasSubstr("nothing to win"), Not(HasSubstr("seen"))));
  EXPECT_THAT(text(race(add(), Dtype::f16, Cache::warm, 1 << 22, {3.5, 4, 2.8, 1.9})),
              AllOf(HasSubstr("(L2) "), HasSubstr("L2 serves"), Not(HasSubstr("nothing to win"))));
}

TEST(BenchText, SaysThatItsVerdictDoesNotBindCallsThatCanOverlap) {
  const auto caveat = HasSubstr("Dependent launches can beat it");
  Benchmark stream = race(add(), Dtype::f16, Cache::stream, 1 << 21, {5.2, 5.3, 3.5, 2.6});
  EXPECT_THAT(text(stream), AllOf(HasSubstr("nothing to win"), caveat));
  EXPECT_THAT(text(race(add(), Dtype::f32, Cache::warm, large, {300, 270, 179, 84.5})),
              AllOf(HasSubstr("at most"), Not(caveat)));
  EXPECT_THAT(text(race(add(), Dtype::f16, Cache::stream, 1024, {1.1, 1.2, 1.05, 1.02})),
              AllOf(HasSubstr("little more than launching"), caveat));
  stream.device.model.arch = 80;
  EXPECT_THAT(text(stream), AllOf(HasSubstr("nothing to win"), Not(caveat)));
  EXPECT_THAT(text(race(add(), Dtype::f16, Cache::cold, 1 << 24, {38, 39, 27, 14})),
              AllOf(HasSubstr("nothing to win"), Not(caveat)));
  EXPECT_THAT(text(race(add(), Dtype::f16, Cache::warm, 1 << 22, {3.5, 4, 2.8, 1.9})), Not(caveat));
}

TEST(BenchText, GivesTheCausesOfASlowerKernelOnly) {
  const std::vector<Finding> findings = {{"narrow_access", "2-byte loads", "load 16 bytes"},
                                         {"debug_build", "built with -G", "drop -G"}};
  Benchmark slow = large_bf16();
  add_user(slow, 800).findings = findings;
  EXPECT_THAT(text(slow), ContainsRegex("6.0 times as slow.*built with -G.*drop -G.*2-byte loads.*"
                                        "vectune export --dtype bf16 --cache cold\n"));
  Benchmark fast = large_bf16();
  add_user(fast, 132).findings = findings;
  EXPECT_THAT(text(fast), AllOf(HasSubstr("no other kernel"), Not(HasSubstr("-G"))));
}

TEST(BenchText, ShowsWhyRunnersFailed) {
  Benchmark benchmark = large_f32();
  add_user(benchmark, 1).trial = {{}, TrialStatus::wrong_output, "element 7 is 0"};
  EXPECT_THAT(text(benchmark), HasSubstr("failed: wrong_output\n  element 7 is 0\n"));
  EXPECT_TRUE(json(benchmark)["runners"][2]["measured"].is_null());

  benchmark.runners[0].trial = {{}, TrialStatus::crashed};
  EXPECT_THAT(text(benchmark), AllOf(HasSubstr("failed: crashed"), Not(HasSubstr("limit"))));
  EXPECT_TRUE(json(benchmark)["diagnosis"].is_null());
}

TEST(BenchText, PutsUnsteadySamplesBesideWhatWasSeen) {
  Benchmark benchmark = large_f32();
  for (int i = 30; i < 60; ++i) benchmark.runners[0].trial.samples_us[i] *= 1.07;
  benchmark.health.push_back({1410, 1, "power cap"});
  EXPECT_THAT(
      text(benchmark),
      AllOf(HasSubstr("winner: two groups, 50%"), HasSubstr("winner: drifts from 26"),
            HasSubstr("1410 to 1980 of 1980 MHz; throttled (power cap); other processes: 1")));
  EXPECT_EQ(json(benchmark)["conditions"]["sm_clock_mhz"], Json({1410, 1980}));
  benchmark.health = {{}, {}};
  EXPECT_THAT(text(benchmark), HasSubstr("without NVML"));
  EXPECT_TRUE(json(benchmark)["conditions"].is_null());
}

TEST(BenchText, ClosesWithTheDtypesOfOneSize) {
  std::vector<Benchmark> both = {large_f32(), large_bf16()};
  add_user(both[0], 400);
  add_user(both[1], 800);
  EXPECT_THAT(
      bench_text(both),
      ContainsRegex("Dtypes of add, cold, at 2\\^26.*over f32.*bf16.* 0\\.50.* [12]\\.[09]"));
  both[1].problem.n *= 2;
  EXPECT_THAT(bench_text(both), Not(HasSubstr("Dtypes")));
}

}  // namespace
}  // namespace vectune
