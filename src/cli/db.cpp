#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "db/merge.hpp"
#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "src/report/trial_formats.hpp"
#include "tuner/core/file.hpp"

namespace vectune {
namespace {

void print_counts(const CommonFlags& common, const ImportCounts& counts) {
  print(common.json ? json_document({{"runs", counts.runs},
                                     {"races", counts.races},
                                     {"new_runs", counts.new_runs},
                                     {"new_races", counts.new_races}})
                    : fmt::format("Read {} runs and {} races, of which {} and {} were new.\n",
                                  counts.runs, counts.races, counts.new_runs, counts.new_races));
}

}  // namespace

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
