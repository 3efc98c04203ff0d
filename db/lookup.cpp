#include "db/lookup.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tuner/core/lists.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

__extension__ using Wide = unsigned __int128;

/// A cross race's ratios are against its first standing, so it speaks only for that winner.
bool speaks_for(const Race& cross, const Race& verdict) {
  return cross.source == verdict.source &&
         cross.standings.front().config == verdict.standings.front().config;
}

/// An edited dump may hold only some of an all-rounder's races, or those of several.
bool are_one_choice(const std::vector<Result>& heats) {
  const Race& first = heats.front().race;
  return heats.size() == all_round_states.size() &&
         std::ranges::all_of(heats, [&](const Result& heat) {
           return heat.race.run_id == first.run_id && speaks_for(heat.race, first);
         });
}

}  // namespace

Catalog::Catalog(const Store* local, const Store* shipped) {
  if (local != nullptr) layers_.push_back({local, Origin::local});
  if (shipped != nullptr) layers_.push_back({shipped, Origin::shipped});
}

std::vector<GpuModel> Catalog::gpus() const {
  std::set<GpuModel> models;
  for (const Layer& layer : layers_)
    std::ranges::move(layer.store->gpus(), std::inserter(models, models.end()));
  return {models.begin(), models.end()};
}

std::vector<Workload> Catalog::workloads(const GpuModel& gpu) const {
  std::set<Workload> all;
  for (const Layer& layer : layers_)
    std::ranges::move(layer.store->workloads(gpu), std::inserter(all, all.end()));
  return {all.begin(), all.end()};
}

std::vector<Winner> Catalog::winners(const GpuModel& gpu, const Workload& workload,
                                     std::string_view source) const {
  std::map<Extents, Winner, ShapeOrder> by_shape;
  for (const auto& [store, origin] : layers_) {
    for (Result& verdict : store->current(gpu, workload, RaceKind::verdict, source)) {
      const Extents shape = verdict.race.problem.extents();
      const bool stale = verdict.race.source != source;
      by_shape.try_emplace(shape, Winner{std::move(verdict), std::nullopt, origin, stale});
    }
    for (Result& cross : store->current(gpu, workload, RaceKind::cross, source)) {
      const auto found = by_shape.find(cross.race.problem.extents());
      if (found == by_shape.end()) continue;
      Winner& winner = found->second;
      if (winner.origin == origin && speaks_for(cross.race, winner.verdict.race)) {
        winner.cross = std::move(cross.race);
      }
    }
  }
  std::vector<Winner> winners;
  winners.reserve(by_shape.size());
  for (auto& [shape, winner] : by_shape) {
    winner.failed = has_failed_since(winner.verdict);
    winners.push_back(std::move(winner));
  }
  return winners;
}

std::vector<Winner> Catalog::all_rounders(const GpuModel& gpu, const Workload& workload,
                                          std::string_view source) const {
  std::map<Extents, Winner, ShapeOrder> by_shape;
  for (const auto& [store, origin] : layers_) {
    std::map<Extents, std::vector<Result>> heats;
    for (const Cache cache : all_round_states) {
      for (Result& heat :
           store->current(gpu, {workload.op, workload.dtype, cache}, RaceKind::all_round, source))
        heats[heat.race.problem.extents()].push_back(std::move(heat));
    }
    for (const auto& [shape, results] : heats) {
      if (!are_one_choice(results) || by_shape.contains(shape)) continue;
      Winner& winner = by_shape[shape] = {.verdict = results.front(),
                                          .origin = origin,
                                          .stale = results.front().race.source != source,
                                          .states = mapped(results, &Result::race)};
      winner.verdict.race.standings = mean_standings(mapped(winner.states, &Race::standings));
      for (const Result& heat : results) {
        winner.failed |= has_failed_since(heat);
        for (const std::string& warning : heat.race.warnings)
          add_once(winner.verdict.race.warnings, warning);
      }
    }
  }
  std::vector<Winner> winners;
  winners.reserve(by_shape.size());
  for (auto& [shape, winner] : by_shape) winners.push_back(std::move(winner));
  return winners;
}

std::vector<Config> Catalog::configs_beside(const Winner& winner) const {
  std::vector<Config> configs;
  for (const Layer& layer : layers_) append(configs, layer.store->configs_beside(winner.verdict));
  return configs;
}

bool Catalog::has_failed_since(const Result& verdict) const {
  return std::ranges::any_of(layers_, [&](const Layer& layer) {
    return layer.origin == Origin::local && layer.store->has_failed_since(verdict);
  });
}

std::optional<TrialStatus> Catalog::failure_of(const Config& config, const Winner& beside) const {
  for (const Layer& layer : layers_) {
    const std::optional<TrialStatus> status = layer.store->last_status(beside.verdict, config);
    if (status && status != TrialStatus::ok) return status;
  }
  return std::nullopt;
}

std::optional<Estimate> Catalog::cost_of(const Config& config, const Winner& beside) const {
  const Config& winner = beside.best().config;
  const std::vector<Problem> problems =
      beside.states.empty() ? std::vector{beside.problem()} : mapped(beside.states, &Race::problem);
  std::vector<std::vector<Standing>> heats;
  for (const Problem& problem : problems) {
    std::optional<Estimate> ratio;
    for (const Layer& layer : layers_) {
      if (!ratio)
        ratio =
            layer.store->ratio(beside.gpu(), problem, beside.verdict.race.source, config, winner);
    }
    if (!ratio) return std::nullopt;
    heats.push_back({{.config = config, .ratio = *ratio}});
  }
  return mean_standings(heats).front().ratio;
}

std::vector<Extents> last_served(std::span<const Winner> winners) {
  const std::vector<Extents> shapes = mapped(winners, &Winner::shape);
  std::vector<Extents> bounds =
      mapped(shapes, [](const Extents& shape) { return Extents(shape.size(), UINT64_MAX); });
  for (std::size_t upper = 1; upper < shapes.size(); ++upper) {
    const Extents& below = shapes[upper - 1];
    std::size_t axis = below.size() - 1;
    while (axis > 0 && shapes[upper][axis] == below[axis]) --axis;
    std::uint64_t last = last_size_nearer(below[axis], shapes[upper][axis]);
    const bool equally_near = Wide{last} * last == Wide{below[axis]} * shapes[upper][axis];
    if (equally_near && winners[upper - 1].origin == Origin::shipped &&
        winners[upper].origin == Origin::local)
      --last;
    // The bound holds for all that agree with the lower one from this axis on.
    const auto from = static_cast<std::ptrdiff_t>(axis);
    for (std::size_t i = upper;
         i-- > 0 && std::equal(below.begin() + from, below.end(), shapes[i].begin() + from);)
      bounds[i][axis] = last;
  }
  return bounds;
}

std::size_t nearest_winner(std::span<const Winner> winners, const Extents& shape) {
  return index_in(last_served(winners), true, [&](const Extents& last) {
    return std::ranges::equal(shape, last, std::less_equal());
  });
}

std::optional<Winner> winner_at(std::span<const Winner> winners, const Extents& shape) {
  const auto found = std::ranges::find(winners, shape, &Winner::shape);
  return found != winners.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace vectune
