#include "src/report/comparison_report.hpp"

#include <fmt/format.h>

#include "src/report/figures.hpp"
#include "src/report/table.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

using Basis = Side::Basis;

constexpr std::array labels = {"A", "B"};

std::string cost_text(const Comparison& size, std::size_t host) {
  const Side& side = size.sides[host];
  if (!size.sides[1 - host].winner) return "-";
  if (side.basis == Basis::same_config) return "the same config";
  if (side.basis == Basis::cannot_run) return "cannot run";
  if (side.guest_failure) return "failed: " + name_of(*side.guest_failure);
  if (!side.guest_cost) return "no samples";
  return format_ratio(*side.guest_cost) + (side.guest_cost->covers(1) ? " (tie)" : "");
}

std::vector<std::string> row_of(const Comparison& size, std::size_t host, const Op& op) {
  std::vector<std::string> row = {host == 0 ? format_shape(size.problem) : "", labels[host]};
  const std::optional<Winner>& winner = size.sides[host].winner;
  if (!winner) {
    row.insert(row.end(), {"not tuned", "-", "-", ""});
    return row;
  }
  const Standing& best = winner->best();
  row.insert(
      row.end(),
      {winner->stale ? "stale" : format_time(best.time_us),
       winner->stale ? "-" : fmt::format("{:.0f}", gbps(op, size.problem, best.time_us.value)),
       cost_text(size, host), brief(best.config, op.default_config())});
  return row;
}

std::string advice(const std::string& what, const std::vector<Comparison>& sizes, std::size_t host,
                   bool all_round) {
  std::vector<Extents> open;
  bool needs_search = false;
  for (const Comparison& size : sizes) {
    const Side& side = size.sides[host];
    if (side.basis != Basis::not_raced || !size.sides[1 - host].winner) continue;
    open.push_back(size.problem.extents());
    needs_search |= !side.winner || !side.winner->is_current();
  }
  if (open.empty()) return {};
  const Workload& workload = sizes.front().problem.workload;
  return fmt::format(
      "To time {0}'s winners on {1}, run there with {0}'s results in the database:\n"
      "  vectune tune{2}{3} {4}{5}\n",
      labels[1 - host], labels[host], what,
      all_round ? " --dtype " + name_of(workload.dtype) : flags_of(workload), shapes_flag(open),
      needs_search ? "" : " --no-search");
}

}  // namespace

std::string comparison_text(const std::array<GpuModel, 2>& gpus, const std::string& what,
                            const Op& op, const std::vector<Comparison>& sizes, bool all_round) {
  const Workload& workload = sizes.front().problem.workload;
  Table table(
      {shape_heading(op), "GPU", all_round ? "cold (µs)>" : "time (µs)>", "GB/s>",
       all_round ? "the other's costs, in the mean>" : "the other's winner costs>",
       (all_round ? "all-rounder" : "winner") + std::string(", as it differs from the default")});
  for (const Comparison& size : sizes) {
    for (const std::size_t host : {0, 1}) table.add(row_of(size, host, op));
  }
  return fmt::format("{}, with 99% intervals\nA: {}\nB: {}\n{}{}{}",
                     all_round ? describe_all_rounders(op, workload) : describe(op.title, workload),
                     describe(gpus[0]), describe(gpus[1]), table.text(),
                     advice(what, sizes, 0, all_round), advice(what, sizes, 1, all_round));
}

Json comparison_json(const Op& op, const Comparison& size) {
  Json json = to_json(op.title, size.problem);
  for (const auto& [winner, basis, cost, failure] : size.sides) {
    json["sides"].push_back({{"winner", winner ? answer_json(op, answer_of(*winner)) : Json()},
                             {"basis", name_of(basis)},
                             {"other_failure", failure ? Json(name_of(*failure)) : Json()},
                             {"other_ratio", cost ? Json(cost->value) : Json()},
                             {"other_ratio_interval", cost ? to_interval(*cost) : Json()}});
  }
  return json;
}

}  // namespace vectune
