#include "src/report/page_guests.hpp"

namespace vectune {
namespace {

using Field = std::map<std::string, const Winner*>;  // The winners at one shape, by config.

/// Starts from what the host has run, since trying every winner on it would be quadratic.
std::map<std::string, Visit> guests_of(const Op& op, const Catalog& catalog, const Winner& host,
                                       const Field& field) {
  std::set<std::string> tried;
  for (const Config& config : catalog.configs_beside(host)) tried.insert(to_string(config));
  // The host's own races also spell them with today's parameters.
  for (const Race& race : {host.verdict.race, host.cross.value_or(Race())}) {
    for (const Standing& standing : race.standings) tried.insert(to_string(standing.config));
  }
  std::map<std::string, Visit> guests;
  for (const std::string& config : tried) {
    const auto guest = field.find(config);
    if (guest == field.end()) continue;
    const Side side = side_of(op, catalog, host, *guest->second);
    if (side.basis != Side::Basis::not_raced) guests[config] = {side.basis, side.guest_cost};
  }
  return guests;
}

}  // namespace

Visit Rival::visit_of(const Rival& guest) const {
  if (!guests) return {};
  if (const auto found = guests->find(guest.config); found != guests->end()) return found->second;
  return contains(guest.cannot_run_on, winner.gpu().arch) ? Visit{Side::Basis::cannot_run}
                                                          : Visit{};
}

std::vector<std::vector<Rival>> rivals_of(const Results& results, const std::vector<GpuModel>& gpus,
                                          const Workload& workload) {
  const Op* op = results.find_op(workload.op);
  std::vector<std::vector<Rival>> all = mapped(gpus, [&](const GpuModel& gpu) {
    return mapped(results.winners(op, gpu, workload), [](const Winner& each) {
      return Rival{each, to_string(each.best().config)};
    });
  });
  if (op == nullptr) return all;

  std::set<int> archs;
  for (const GpuModel& gpu : gpus) archs.insert(gpu.arch);
  std::map<Extents, Field> fields;
  for (const std::vector<Rival>& rivals : all) {
    for (const Rival& rival : rivals) fields[rival.winner.shape()][rival.config] = &rival.winner;
  }
  for (std::vector<Rival>& rivals : all) {
    for (Rival& rival : rivals) {
      const Winner& winner = rival.winner;
      if (!winner.stale)
        rival.guests = guests_of(*op, results.catalog(), winner, fields[winner.shape()]);
      for (const int arch : archs) {
        if (!op->revived(winner.best().config, {winner.problem(), arch}))
          rival.cannot_run_on.push_back(arch);
      }
    }
  }
  return all;
}

}  // namespace vectune
