#include "src/report/json.hpp"

#include <cmath>

#include "src/report/figures.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

Json error_json(const std::optional<Accuracy>& error) {
  return error ? Json{{"rms", error->rms}, {"worst", error->worst}} : Json();
}

Json states_json(const Op& op, const Winner& winner) {
  Json states;
  for (const Race& race : winner.states) {
    const Standing* usual = find_standing(race, op.default_config());
    const Estimate& time_us = race.standings.front().time_us;
    states[name_of(race.problem.workload.cache)] = {
        {"time_us", time_us.value},
        {"interval_us", to_interval(time_us)},
        {"gain_over_default", usual != nullptr ? Json(usual->ratio.value) : Json()},
        {"gain_interval", usual != nullptr ? to_interval(usual->ratio) : Json()}};
  }
  return states;
}

}  // namespace

Json to_interval(const Estimate& estimate) { return {estimate.low, estimate.high}; }

Json to_json(const Config& config) {
  Json object = Json::object();
  for (const Setting& setting : config.settings) {
    std::visit([&](const auto& value) { object[setting.name] = value; }, setting.value);
  }
  return object;
}

Json to_json(const GpuModel& gpu) {
  return {{"gpu", gpu.name},
          {"arch", gpu.arch},
          {"sm_count", gpu.sm_count},
          {"bus_bits", gpu.bus_bits}};
}

Json to_json(const std::vector<Finding>& findings) {
  return mapped(findings, [](const Finding& each) {
    return Json{{"kind", each.kind}, {"what", each.what}, {"fix", each.fix}};
  });
}

Json to_json(const std::string& title, const Workload& workload) {
  return {{"op", title}, {"dtype", name_of(workload.dtype)}, {"cache", name_of(workload.cache)}};
}

Json to_json(const std::string& title, const Problem& problem) {
  Json json = to_json(title, problem.workload);
  json["n"] = problem.n;
  json["shape"] = problem.extents();
  return json;
}

Json answer_json(const Op& op, const Answer& answer) {
  const Winner& winner = *answer.choice.winner;
  const auto& [run, race] = winner.verdict;
  const Standing& best = *answer.choice.standing;
  const bool has_won = &best == &winner.best();
  const Problem asked = problem_at(race.problem.workload, answer.shape);
  const bool miscounted = is_miscounted(op, race.problem, run.device, best.time_us.value);
  std::vector<std::string> warnings = race.warnings;
  append(warnings, answer.warnings);
  if (miscounted) warnings.emplace_back(miscount_note);
  Json json = to_json(run.device.model);
  json.update(to_json(op.title, asked));
  json.update({{"match", asked == race.problem ? "exact" : "nearest"},
               {"fallback", answer.is_fallback},
               {"config", to_json(best.config)},
               {"grid", grid_for(op, best, run.device.model, asked)},
               {"measured",
                {{"n", race.problem.n},
                 {"shape", winner.shape()},
                 {"time_us", best.time_us.value},
                 {"interval_us", to_interval(best.time_us)},
                 {"gbps", std::round(10 * gbps(op, race.problem, best.time_us.value)) / 10},
                 {"date", race.date},
                 {"bytes", timed_bytes(op, race.problem)},
                 {"miscounted", miscounted},
                 {"flops", op.flops(race.problem)},
                 {"gflops", std::round(10 * gflops(op, race.problem, best.time_us.value)) / 10},
                 {"error", has_won ? error_json(race.accuracy) : Json()},
                 {"error_without_fast_math", error_json(race.precise_accuracy)}}},
               {"tie", has_won ? count_ties(race) > 0 : is_tie(best)},
               {"source", name_of(winner.origin)},
               {"stale", winner.stale},
               {"failed", winner.failed},
               {"warnings", warnings},
               {"states", has_won ? states_json(op, winner) : Json()}});
  return json;
}

Json general_kernel_json(const Op& op, const Problem& problem, const GpuModel& gpu) {
  Json json = to_json(gpu);
  json.update(to_json(op.title, problem));
  json.update({{"match", "general"},
               {"fallback", true},
               {"config", to_json(op.default_config())},
               {"grid", nullptr},
               {"measured", nullptr},
               {"tie", false},
               {"source", nullptr},
               {"stale", false},
               {"failed", false},
               {"warnings", std::vector{general_kernel_warning(op, problem)}},
               {"states", nullptr}});
  return json;
}

Json finalists_json(const Race& verdict, std::size_t count) {
  Json list = Json::array();
  for (const Standing& standing : verdict.standings) {
    if (list.size() == count) break;
    list.push_back({{"config", to_json(standing.config)},
                    {"time_us", standing.time_us.value},
                    {"interval_us", to_interval(standing.time_us)},
                    {"ratio", standing.ratio.value},
                    {"ratio_interval", to_interval(standing.ratio)},
                    {"tie", !list.empty() && is_tie(standing)}});
  }
  return list;
}

std::string json_document(const Json& fields) {
  Json document = {{"version", 1}};
  document.update(fields);
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace vectune
