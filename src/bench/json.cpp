#include "src/report/json.hpp"
#include "src/bench/diagnosis.hpp"
#include "src/bench/report.hpp"
#include "src/report/figures.hpp"

namespace vectune {
namespace {

Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json groups_json(const std::optional<TwoGroups>& groups) {
  if (!groups) return {};
  return {{"fast_us", groups->fast_us},
          {"slow_us", groups->slow_us},
          {"slow_share", groups->slow_share},
          {"by_allocation", groups->by_allocation}};
}

Json measured_json(const Benchmark& benchmark, const Score& score, const Diagnosis& diagnosis) {
  constexpr std::array outcomes = {"best", "faster", "slower", "cannot_tell"};
  const Op& op = *benchmark.op;
  const Problem& problem = benchmark.problem;
  const bool computes = op.flops(problem) > 0 && !has_role(*score.runner, Runner::Role::copy);
  const std::optional<Drift>& drift = score.steadiness.drift;
  return {
      {"time_us", score.time_us.value},
      {"interval_us", to_interval(score.time_us)},
      {"gbps", gbps(op, problem, score.time_us.value)},
      {"gflops", computes ? Json(gflops(op, problem, score.time_us.value)) : Json()},
      {"share_of_peak", or_null(peak_share(benchmark, score).share)},
      {"share_of_ceiling", or_null(share_of_ceiling(diagnosis, score))},
      {"ratio", score.ratio.value},
      {"ratio_interval", to_interval(score.ratio)},
      {"outcome", outcomes[static_cast<int>(score.outcome)]},
      {"two_groups", groups_json(score.steadiness.two_groups)},
      {"drift", drift ? Json{{"start_us", drift->start_us}, {"end_us", drift->end_us}} : Json()},
      {"samples_us", score.runner->trial.samples_us}};
}

Json runner_json(const Runner& runner, const Json& measured) {
  return {{"roles", role_names(runner)},
          {"config", to_json(runner.config)},
          {"status", name_of(runner.trial.status)},
          {"detail", runner.trial.detail},
          {"findings", to_json(runner.findings)},
          {"measured", measured}};
}

Json diagnosis_json(const Diagnosis& diagnosis) {
  return {{"limit", lowercase(name_of(diagnosis.limit))},
          {"nothing_left", diagnosis.nothing_left},
          {"empty_us", diagnosis.empty_us},
          {"read_pass_us", or_null(diagnosis.read_pass_us)},
          {"write_pass_us", or_null(diagnosis.write_pass_us)},
          {"ceiling_us", or_null(diagnosis.ceiling_us)}};
}

Json conditions_json(const Conditions& seen) {
  if (seen.highest_clock_mhz == 0) return {};
  return {{"sm_clock_mhz", {seen.lowest_clock_mhz, seen.highest_clock_mhz}},
          {"throttle_reasons", seen.throttle_reasons},
          {"other_processes", seen.other_processes}};
}

Json result_json(const Benchmark& benchmark) {
  const Scores scores = scores_of(benchmark);
  const Diagnosis diagnosis = scores.all.empty() ? Diagnosis() : diagnose(benchmark, scores);
  const Json runners = mapped(benchmark.runners, [&](const Runner& runner) {
    const Score* score = scores.of(runner);
    return runner_json(runner,
                       score != nullptr ? measured_json(benchmark, *score, diagnosis) : Json());
  });
  const double peak = dram_peak_gbps(benchmark.device);
  Json result = to_json(benchmark.device.model);
  result.update(to_json(benchmark.op->title, benchmark.problem));
  result.update({{"bytes", benchmark.op->bytes_moved(benchmark.problem)},
                 {"flops", benchmark.op->flops(benchmark.problem)},
                 {"dram_peak_gbps", peak > 0 ? Json(peak) : Json()},
                 {"allocations", benchmark.allocations},
                 {"diagnosis", scores.all.empty() ? Json() : diagnosis_json(diagnosis)},
                 {"conditions", conditions_json(conditions_of(benchmark))},
                 {"runners", runners}});
  return result;
}

}  // namespace

std::string bench_json(std::span<const Benchmark> benchmarks) {
  return json_document({{"results", mapped(benchmarks, result_json)}});
}

}  // namespace vectune
