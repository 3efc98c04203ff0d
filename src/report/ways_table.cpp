#include "src/report/ways_table.hpp"

#include <fmt/format.h>

#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

/// One way's verdicts, by size.
struct WayRow {
  const Op* op = nullptr;
  std::map<Extents, const Race*, ShapeOrder> verdicts;
};

const Estimate& time_of(const Race* verdict) { return verdict->standings.front().time_us; }

/// The time, with a star if its interval meets that of the size's fastest way.
std::string time_cell(const WayRow& way, const std::vector<WayRow>& ways, const Extents& shape) {
  if (!way.verdicts.contains(shape)) return "-  ";
  const Estimate& own = time_of(way.verdicts.at(shape));
  const bool is_beaten = std::ranges::any_of(ways, [&](const WayRow& other) {
    return other.verdicts.contains(shape) && time_of(other.verdicts.at(shape)).high < own.low;
  });
  return format_time(own) + (is_beaten ? "  " : " *");
}

std::string table_of(const std::vector<WayRow>& ways) {
  std::set<Extents, ShapeOrder> sizes;
  for (const WayRow& way : ways) {
    for (const auto& entry : way.verdicts) sizes.insert(entry.first);
  }
  std::vector<std::string> headings = ways.front().op->way->options;
  for (const Extents& shape : sizes) headings.push_back("µs at " + format_shape(shape) + "  >");
  append(headings, {"rms error>", "worst error>"});
  Table table(headings);
  for (const WayRow& way : ways) {
    const Race& largest = *way.verdicts.rbegin()->second;
    std::vector<std::string> row = way.op->way->choices;
    for (const Extents& shape : sizes) row.push_back(time_cell(way, ways, shape));
    for (const auto part : {&Accuracy::rms, &Accuracy::worst})
      row.push_back(largest.accuracy ? fmt::format("{:.2e}", *largest.accuracy.*part) : "-");
    table.add(row);
  }
  return table.text() +
         "*: no way is clearly faster. Each way was timed in a race of its own, with 99% "
         "intervals.\n"
         "Errors are against f64, as shares of the " +
         ways.front().op->way->results + "' root mean square.\n";
}

}  // namespace

std::vector<std::string> ways_tables(const Job& job, std::span<const Winner> winners) {
  std::map<std::string, std::vector<WayRow>> by_title;
  for (const Winner& winner : winners) {
    const auto& [run, race] = winner.verdict;
    const Workload& workload = race.problem.workload;
    const Op& op = job.op(workload);
    if (!op.way) continue;
    std::vector<WayRow>& ways =
        by_title[fmt::format("Ways to {} of {}, {}, on {}\n", op.way->goal, name_of(workload.dtype),
                             name_of(workload.cache), describe(run.device.model))];
    if (ways.empty() || ways.back().op != &op) ways.push_back({&op});
    ways.back().verdicts[race.problem.extents()] = &race;
  }
  std::vector<std::string> tables;
  for (const auto& [title, ways] : by_title) {
    if (ways.size() > 1) tables.push_back(title + table_of(ways));
  }
  return tables;
}

}  // namespace vectune
