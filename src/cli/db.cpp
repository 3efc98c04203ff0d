#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "db/merge.hpp"
#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "src/report/table.hpp"
#include "src/report/trial_formats.hpp"
#include "tuner/core/file.hpp"
#include "tuner/families/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

/// One row of `db list`: a workload's winners on one GPU.
void list_workload(const Results& results, const GpuModel& gpu, const Workload& workload,
                   Table& table, Json& list) {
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
  table.add({describe(run.device.model), describe(title, race.problem.workload),
             format_shape(winners.front().shape()) +
                 (sizes.size() > 1 ? (winners.back().problem().shape.empty() ? ".." : " to ") +
                                         format_shape(winners.back().shape())
                                   : ""),
             std::to_string(local), std::to_string(shipped), is_known ? std::to_string(stale) : "?",
             date.substr(0, 10)});
  Json entry = to_json(run.device.model);
  entry.update(to_json(title, race.problem.workload));
  entry.update({{"sizes", sizes},
                {"shapes", mapped(winners, &Winner::shape)},
                {"local", local},
                {"shipped", shipped},
                {"stale", is_known ? Json(stale) : Json()},
                {"date", date},
                {"all_rounders", all_rounders}});
  list.push_back(entry);
}

void print_counts(const CommonFlags& common, const ImportCounts& counts) {
  print(common.json ? json_document({{"runs", counts.runs},
                                     {"races", counts.races},
                                     {"new_runs", counts.new_runs},
                                     {"new_races", counts.new_races}})
                    : fmt::format("Read {} runs and {} races, of which {} and {} were new.\n",
                                  counts.runs, counts.races, counts.new_runs, counts.new_races));
}

}  // namespace

int run_db_list(const CommonFlags& common) {
  const Templates templates = load_templates(common);
  const Results results = open_results(common, templates);
  Table table({"GPU", "workload", "sizes", "local>", "shipped>", "stale>", "latest"});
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
  print(
      common.json
          ? json_document(
                {{"database", path}, {"runs", runs}, {"trials", trials}, {"workloads", list}})
          : fmt::format("{}\n{} holds {} runs and {} trials.\n", table.text(), path, runs, trials));
  return 0;
}

int run_db_dump(const CommonFlags& common, const DumpFlags& flags) {
  const std::vector<std::string> formats = {"jsonl", "csv", "t4"};
  if (!contains(formats, flags.format)) throw unknown_word("format", flags.format, formats);
  const std::filesystem::path path = database_path(common);
  std::optional<Store> store = Store::open_for_reading(path);
  if (!store) throw Error(ErrorKind::no_result, "there is no database at " + path.string());
  const auto write = [&](std::ostream& out) {
    if (flags.format == "jsonl")
      return dump(*store, flags.winners ? DumpScope::winners : DumpScope::everything, out);
    const Templates templates = load_templates(common);
    const Results results(templates, std::move(store), false);
    const TrialRows rows = flags.winners ? sound_winners(results) : every_trial(results);
    (flags.format == "csv" ? write_csv : write_t4)(rows, out);
  };
  if (flags.output) {
    require_not_input(*flags.output, common);
    write_file(*flags.output, write);
  } else {
    write(std::cout);
    print("");
  }
  return 0;
}

int run_db_import(const CommonFlags& common, const std::string& file) {
  const bool piped = file == "-";
  std::ifstream opened;
  if (!piped) opened.open(file, std::ios::binary);
  if (!piped && (!opened || (opened.peek(), opened.bad()))) {
    throw bad_input(fmt::format("cannot read {}: {}", file, std::strerror(errno)));
  }
  Store store = Store::open_for_writing(database_path(common));
  const ImportCounts counts =
      import_dump(store, piped ? std::cin : opened, piped ? "standard input" : file);
  print_counts(common, counts);
  return 0;
}

int run_db_merge(const CommonFlags& common, const std::vector<std::string>& files) {
  const std::filesystem::path path = database_path(common);
  std::vector<std::filesystem::path> others;
  for (const std::string& file : files) {
    // A pattern such as *.db may take it in, and it holds itself already.
    std::error_code missing;
    if (!std::filesystem::equivalent(file, path, missing)) others.emplace_back(file);
  }
  Store store = Store::open_for_writing(path);
  print_counts(common, merge(store, others));
  return 0;
}

}  // namespace vectune
