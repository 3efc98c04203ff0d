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
  std::vector<std::uint64_t> sizes;
  for (const Winner& winner : winners) {
    local += winner.origin == Origin::local ? 1 : 0;
    stale += winner.stale ? 1 : 0;
    date = std::max(date, winner.verdict.race.date);
    sizes.push_back(winner.problem().n);
  }
  const auto& [run, race] = winners.front().verdict;
  const std::size_t shipped = sizes.size() - local;
  const bool is_known = !needs_job(race.problem.workload.op);
  const std::vector<Extents> shapes = mapped(winners, &Winner::shape);
  table.add(run.device.model, title,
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
                {"all_rounders", all_rounders}});
  list.push_back(entry);
}

}  // namespace

int run_db_list(const CommonFlags& common) {
  const Templates templates = load_templates(common);
  const Results results = open_results(common, templates);
  OpTable table({"dtype", "cache", "sizes", "local>", "shipped>", "stale>", "latest"},
                output_columns());
  Json list = Json::array();
  for (const GpuModel& gpu : results.catalog().gpus()) {
    for (const Workload& workload : results.catalog().workloads(gpu)) {
      list_workload(results, gpu, workload, table, list);
    }
  }
  std::size_t runs = 0;
  std::size_t trials = 0;
  for (const GpuSummary& summary :
       results.local() != nullptr ? results.local()->summaries() : std::vector<GpuSummary>()) {
    runs += summary.runs;
    trials += summary.trials;
  }
  const std::string path = database_path(common);
  print(common.json
            ? json_document(
                  {{"database", path}, {"runs", runs}, {"trials", trials}, {"workloads", list}})
            : fmt::format("{}{} holds {} runs and {} trials.\n", table.text(), path, runs, trials));
  return 0;
}

}  // namespace vectune
