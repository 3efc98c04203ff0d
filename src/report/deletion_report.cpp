#include "src/report/deletion_report.hpp"

#include <fmt/format.h>

#include "src/report/op_table.hpp"

namespace vectune {
namespace {

struct Removed {
  std::set<Extents, ShapeOrder> shapes;
  std::size_t races = 0;
  std::size_t trials = 0;

  std::vector<Extents> shape_list() const { return {shapes.begin(), shapes.end()}; }

  void add(const RaceEntry& race) {
    shapes.insert(race.problem.extents());
    ++races;
    trials += race.trials;
  }
};

std::map<std::pair<GpuModel, Workload>, Removed> removed_by_workload(const Deletion& deletion) {
  std::map<std::pair<GpuModel, Workload>, Removed> all;
  for (const auto& [run, races] : deletion.runs) {
    for (const RaceEntry& race : races) all[{run.device.model, race.problem.workload}].add(race);
  }
  return all;
}

Removed removed_in_all(const Deletion& deletion) {
  Removed all;
  for (const RunEntry& entry : deletion.runs) {
    for (const RaceEntry& race : entry.races) all.add(race);
  }
  return all;
}

}  // namespace

std::string deletion_table(const Results& results, const Deletion& deletion, std::size_t width) {
  OpTable table({"dtype", "cache", "sizes", "races>", "trials>"}, width);
  for (const auto& [key, removed] : removed_by_workload(deletion)) {
    const auto& [gpu, workload] = key;
    table.add(
        gpu, results.title_of(workload.op),
        {name_of(workload.dtype), name_of(workload.cache), shapes_cell(removed.shape_list(), width),
         std::to_string(removed.races), std::to_string(removed.trials)});
  }
  return table.text();
}

std::string deletion_totals(const Deletion& deletion) {
  const auto some = [](std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  const Removed all = removed_in_all(deletion);
  return fmt::format("{}, {} and {}", some(deletion.whole_runs, "whole run"),
                     some(all.races, "race"), some(all.trials, "trial"));
}

Json deletion_json(const Results& results, const Deletion& deletion) {
  Json list = Json::array();
  for (const auto& [key, removed] : removed_by_workload(deletion)) {
    const auto& [gpu, workload] = key;
    Json entry = to_json(gpu);
    entry.update(to_json(results.title_of(workload.op), workload));
    entry.update(
        {{"shapes", removed.shape_list()}, {"races", removed.races}, {"trials", removed.trials}});
    list.push_back(entry);
  }
  const Removed all = removed_in_all(deletion);
  return {{"runs", deletion.whole_runs},
          {"races", all.races},
          {"trials", all.trials},
          {"workloads", list}};
}

}  // namespace vectune
