#include "src/results/comparison.hpp"

#include "src/results/selection.hpp"

namespace vectune {
namespace {

void price_guest(const Op& op, const Catalog& catalog, Side& host, const Side& guest) {
  if (!host.winner || !guest.winner || host.winner->stale) return;
  const auto& [run, verdict] = host.winner->verdict;
  const Config& config = guest.winner->best().config;
  if (config == verdict.standings.front().config) {
    host.basis = Side::Basis::same_config;
    host.guest_cost = verdict.standings.front().ratio;
    return;
  }
  for (const Race& race : {verdict, host.winner->cross.value_or(Race())}) {
    const Standing* found = find_standing(race, config);
    if (found == nullptr) continue;
    host.basis = Side::Basis::raced;
    host.guest_cost = found->ratio;
    return;
  }
  if (!op.revived(config, {verdict.problem, run.device.model.arch})) {
    host.basis = Side::Basis::cannot_run;
    return;
  }
  host.guest_failure = catalog.failure_of(config, *host.winner);
  if (host.guest_failure) {
    host.basis = Side::Basis::failed;
    return;
  }
  // A merge may have brought later races, from a database that did not know the guest.
  host.guest_cost = catalog.cost_of(config, *host.winner);
  if (host.guest_cost) host.basis = Side::Basis::raced;
}

}  // namespace

std::string name_of(Side::Basis basis) {
  constexpr std::array names = {"raced", "same_config", "cannot_run", "not_raced", "failed"};
  return names.at(static_cast<std::size_t>(basis));
}

Side side_of(const Op& op, const Catalog& catalog, const Winner& host, const Winner& guest) {
  Side side{host};
  price_guest(op, catalog, side, {guest});
  return side;
}

std::vector<Comparison> compare_gpus(const Results& results, const Op& op,
                                     const std::array<GpuModel, 2>& gpus, const Workload& workload,
                                     bool all_round) {
  std::map<Extents, Comparison, ShapeOrder> by_size;
  for (std::size_t side = 0; side < gpus.size(); ++side) {
    for (const Winner& winner : all_round ? results.all_rounders(&op, gpus[side], workload)
                                          : results.winners(&op, gpus[side], workload)) {
      Comparison& comparison = by_size[winner.shape()];
      comparison.problem = winner.problem();
      comparison.sides[side].winner = winner;
    }
  }
  std::vector<Comparison> all;
  for (auto& [shape, comparison] : by_size) {
    for (std::size_t host = 0; host < gpus.size(); ++host)
      price_guest(op, results.catalog(), comparison.sides[host], comparison.sides[1 - host]);
    all.push_back(std::move(comparison));
  }
  return all;
}

}  // namespace vectune
