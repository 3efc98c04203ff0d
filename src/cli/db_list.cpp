#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "src/report/op_table.hpp"
#include "tuner/families/table.hpp"

namespace vectune {
namespace {

/// One row of `db list`: a workload's winners on one GPU.
void list_workload(const Results& results, const GpuModel& gpu, const Workload& workload,
                   OpTable& table, Json& list) {
  const Op* op = results.find_op(workload.op);
  const std::string title = results.title_of(workload.op);
  const std::vector<Winner> winners = results.winners(op, gpu, workload);
  if (winners.empty()) return;
  const std::size_t all_rounders = workload.cache == all_round_states.front()
                                       ? results.all_rounders(op, gpu, workload).size()
                                       : 0;
  std::size_t local = 0;
  std::size_t stale = 0;
  std::string date;
  std::string spelling;
  std::vector<std::uint64_t> sizes;
  for (const Winner& winner : winners) {
    local += winner.origin == Origin::local ? 1 : 0;
    stale += winner.stale ? 1 : 0;
    const Run& by = winner.verdict.run;
    if (!by.spelling.empty() && (spelling.empty() || winner.verdict.race.date > date))
      spelling = by.spelling;
    date = std::max(date, winner.verdict.race.date);
    sizes.push_back(winner.problem().n);
  }
  const auto& [run, race] = winners.front().verdict;
  const std::size_t shipped = sizes.size() - local;
  const bool is_known = !needs_job(race.problem.workload.op);
  const std::vector<Extents> shapes = mapped(winners, &Winner::shape);
  table.add(run.device.model, spelling.empty() ? title : spelling,
            {name_of(workload.dtype), name_of(workload.cache),
             shapes_cell(shapes, output_columns()), std::to_string(local), std::to_string(shipped),
             is_known ? std::to_string(stale) : "?", date.substr(0, 10)});
  Json entry = to_json(run.device.model);
  entry.update(to_json(title, race.problem.workload));
  entry.update({{"sizes", sizes},
                {"shapes", shapes},
                {"local", local},
                {"shipped", shipped},
                {"stale", is_known ? Json(stale) : Json()},
                {"date", date},
                {"spelling", spelling.empty() ? Json() : Json(spelling)},
                {"all_rounders", all_rounders}});
  list.push_back(entry);
}

std::string list_workloads(const Results& results, Json& list) {
  OpTable table({"dtype", "cache", "sizes", "local>", "shipped>", "stale>", "latest"},
                output_columns());
  for (const GpuModel& gpu : results.catalog().gpus()) {
    for (const Workload& workload : results.catalog().workloads(gpu))
      list_workload(results, gpu, workload, table, list);
  }
  return table.text();
}

std::string list_runs(const Results& results, Json& list) {
  if (results.local() == nullptr) return "";
  std::map<GpuModel, std::vector<RunEntry>> by_gpu;
  for (const RunEntry& entry : results.local()->inventory())
    by_gpu[entry.run.device.model].push_back(entry);
  OpTable table({"run", "date (UTC)", "races>", "trials>"}, output_columns());
  for (const auto& [gpu, entries] : by_gpu) {
    for (const RunEntry& entry : entries) {
      const Run& run = entry.run;
      std::vector<std::string> ops;
      for (const RaceEntry& race : entry.races)
        add_once(ops, results.title_of(race.problem.workload.op));
      table.add(
          gpu,
          ops.size() > 1         ? fmt::format("{} and {} more", ops.front(), ops.size() - 1)
          : run.spelling.empty() ? join(ops, "")
                                 : run.spelling,
          {run.id, fmt::format("{:.10} {:.5}", run.date, run.date.substr(run.date.find('T') + 1)),
           std::to_string(entry.races.size()), std::to_string(entry.trials())});
      Json json = to_json(run.device.model);
      json.update({{"id", run.id},
                   {"date", run.date},
                   {"ops", ops},
                   {"races", entry.races.size()},
                   {"trials", entry.trials()}});
      list.push_back(json);
    }
  }
  return table.text();
}

}  // namespace

int run_db_list(const CommonFlags& common, bool by_run) {
  const Templates templates = load_templates(common);
  const Results results = open_results(common, templates);
  Json list = Json::array();
  const std::string table = (by_run ? list_runs : list_workloads)(results, list);
  std::size_t runs = 0;
  std::size_t trials = 0;
  for (const GpuSummary& summary :
       results.local() != nullptr ? results.local()->summaries() : std::vector<GpuSummary>()) {
    runs += summary.runs;
    trials += summary.trials;
  }
  const std::string path = database_path(common);
  print(common.json
            ? json_document({{"database", path},
                             {"runs", runs},
                             {"trials", trials},
                             {by_run ? "by_run" : "workloads", list}})
            : fmt::format("{}{} holds {} runs and {} trials.\n", table, path, runs, trials));
  return 0;
}

}  // namespace vectune
