#include "src/report/page_data.hpp"

#include <cmath>

#include "src/report/figures.hpp"
#include "src/report/page_guests.hpp"
#include "src/report/page_trials.hpp"
#include "src/results/selection.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

struct Sources {
  const Results& results;
  std::vector<GpuModel> gpus;  ///< The data names a model by its index here.
  TrialSummary trials;
  bool with_pairs;
};

Json estimate_json(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json level_json(const Effect::Level& level) {
  return {{"value", to_string(level.value)},
          {"ratio", std::round(1e4 * level.ratio) / 1e4},
          {"configs", level.configs}};
}

Json effect_json(const Effect& effect) {
  return {{"name", effect.parameter}, {"values", mapped(effect.levels, level_json)}};
}

/// What only an op's definition can tell.
Json known_op_json(const Op& op, const Winner& winner) {
  const Race& verdict = winner.verdict.race;
  const Config& usual = op.default_config();
  const Standing* baseline = find_standing(verdict, usual);
  return {{"changes", brief(verdict.standings.front().config, usual)},
          {"stale", winner.stale},
          {"bytes", timed_bytes(op, verdict.problem)},
          {"footprint_bytes", op.footprint_bytes(verdict.problem)},
          {"flops", op.flops(verdict.problem)},
          {"gain_over_default", baseline != nullptr ? estimate_json(baseline->ratio) : Json()}};
}

Json winner_json(const Sources& from, const Op* op, const Winner& winner) {
  const auto& [run, race] = winner.verdict;
  const Standing& best = race.standings.front();
  const Effects* effects = from.trials.effects(winner);
  Json json = {{"n", race.problem.n},
               {"shape", winner.shape()},
               {"config", to_json(best.config)},
               {"time_us", estimate_json(best.time_us)},
               {"date", race.date},
               {"source", name_of(winner.origin)},
               {"failed", winner.failed},
               {"warnings", race.warnings},
               {"parameters",
                effects != nullptr ? Json(mapped(effects->by_parameter(), effect_json)) : Json()}};
  if (op != nullptr) json.update(known_op_json(*op, winner));
  return json;
}

Json all_rounder_json(const Sources& from, const Op* op, const Winner& winner) {
  Json json = winner_json(from, op, winner);
  json["parameters"] = nullptr;
  for (const Race& race : winner.states) {
    const Standing* usual = op != nullptr ? find_standing(race, op->default_config()) : nullptr;
    json["states"][name_of(race.problem.workload.cache)] = {
        {"time_us", estimate_json(race.standings.front().time_us)},
        {"gain_over_default", usual != nullptr ? estimate_json(usual->ratio) : Json()}};
  }
  return json;
}

Json visit_json(const Visit& visit) {
  return {{"basis", name_of(visit.basis)},
          {"cost", visit.cost ? estimate_json(*visit.cost) : Json()}};
}

Json rival_json(const Sources& from, const Op* op, const Rival& rival) {
  Json json = winner_json(from, op, rival.winner);
  if (op == nullptr) return json;
  json["cannot_run_on"] = rival.cannot_run_on;
  json["guests"] = nullptr;
  if (!rival.guests) return json;
  for (const auto& [config, visit] : *rival.guests) json["guests"][config] = visit_json(visit);
  return json;
}

Json sizes_json(const std::vector<Rival>& a, const std::vector<Rival>& b) {
  std::map<Extents, std::array<const Rival*, 2>, ShapeOrder> by_shape;
  for (const Rival& rival : a) by_shape[rival.winner.shape()][0] = &rival;
  for (const Rival& rival : b) by_shape[rival.winner.shape()][1] = &rival;
  const auto guest_json = [](const Rival* host, const Rival* guest) {
    return visit_json(host != nullptr && guest != nullptr ? host->visit_of(*guest) : Visit());
  };
  Json sizes = Json::array();
  for (const auto& [shape, pair] : by_shape) {
    const auto [first, second] = pair;
    sizes.push_back({{"n", (first != nullptr ? first : second)->winner.problem().n},
                     {"shape", shape},
                     {"guests", {guest_json(first, second), guest_json(second, first)}}});
  }
  return sizes;
}

/// `tuned` are the models that have the workload. Notes in `latest` each one's newest run behind a
/// winner.
Json workload_json(const Sources& from, const Workload& workload,
                   const std::vector<std::size_t>& tuned, std::vector<Run>& latest) {
  const Op* op = from.results.find_op(workload.op);
  const auto models = mapped(tuned, [&](std::size_t gpu) { return from.gpus[gpu]; });
  const auto rivals = rivals_of(from.results, models, workload);
  Json results = Json::array();
  Json comparisons = Json::array();
  for (std::size_t i = 0; i < tuned.size(); ++i) {
    if (rivals[i].empty()) continue;
    const std::size_t gpu = tuned[i];
    Json winners = Json::array();
    for (const Rival& rival : rivals[i]) {
      winners.push_back(rival_json(from, op, rival));
      if (rival.winner.verdict.run.date > latest[gpu].date) latest[gpu] = rival.winner.verdict.run;
    }
    Json all_rounders = Json::array();
    if (workload.cache == all_round_states.front()) {
      for (const Winner& winner : from.results.all_rounders(op, models[i], workload))
        all_rounders.push_back(all_rounder_json(from, op, winner));
    }
    results.push_back(
        {{"gpu", gpu}, {"winners", std::move(winners)}, {"all_rounders", std::move(all_rounders)}});
    for (std::size_t other = 0; from.with_pairs && other < i; ++other) {
      if (rivals[other].empty()) continue;
      comparisons.push_back(
          {{"gpus", {tuned[other], gpu}}, {"sizes", sizes_json(rivals[other], rivals[i])}});
    }
  }
  Json json = to_json(from.results.title_of(workload.op), workload);
  json["known"] = op != nullptr;
  json["axes"] = op != nullptr ? Json(op->axes) : Json();
  json["results"] = std::move(results);
  if (from.with_pairs) json["comparisons"] = std::move(comparisons);
  return json;
}

Json gpu_json(const Sources& from, const GpuModel& gpu, const Device& device) {
  const double peak = dram_peak_gbps(device);
  Json json = to_json(gpu);
  json["dram_peak_gbps"] = peak > 0 ? Json(peak) : Json();
  json["l2_bytes"] = device.l2_bytes > 0 ? Json(device.l2_bytes) : Json();
  json["trials"] = from.trials.count(gpu);
  return json;
}

Json failures_json(const Sources& from, const Failures& failures) {
  Json examples = Json::array();
  for (const auto& [config, problem, detail] : failures.examples)
    examples.push_back({{"config", to_json(config)},
                        {"n", problem.n},
                        {"shape", problem.extents()},
                        {"detail", detail}});
  Json json = to_json(from.results.title_of(failures.workload.op), failures.workload);
  json.update({{"gpu", index_in(from.gpus, failures.gpu)},
               {"cause", name_of(failures.cause)},
               {"stale", failures.stale},
               {"configs", failures.configs.size()},
               {"examples", std::move(examples)}});
  return json;
}

}  // namespace

Json page_data(const Results& results, bool with_pairs) {
  // The trials come first, so that the models include any that a running `tune` adds meanwhile.
  TrialSummary trials(results);
  const Sources from{results, results.catalog().gpus(), std::move(trials), with_pairs};
  std::map<Workload, std::vector<std::size_t>> tuned;
  for (std::size_t gpu = 0; gpu < from.gpus.size(); ++gpu) {
    for (const Workload& workload : results.catalog().workloads(from.gpus[gpu]))
      tuned[workload].push_back(gpu);
  }

  Json data = {{"gpus", Json::array()}, {"workloads", Json::array()}, {"failures", Json::array()}};
  std::vector<Run> latest(from.gpus.size());
  for (const auto& [workload, gpus] : tuned) {
    Json json = workload_json(from, workload, gpus, latest);
    if (!json["results"].empty()) data["workloads"].push_back(std::move(json));
  }
  for (std::size_t gpu = 0; gpu < from.gpus.size(); ++gpu)
    data["gpus"].push_back(gpu_json(from, from.gpus[gpu], latest[gpu].device));
  for (const Failures& failures : from.trials.failures())
    data["failures"].push_back(failures_json(from, failures));
  return data;
}

}  // namespace vectune
