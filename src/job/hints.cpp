#include "src/job/hints.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/op/work.hpp"
#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_hints = 24;

// How far a stored standing is from the problem, in doublings of size.
constexpr double per_place = 0.4;
constexpr double other_dtype = 0.5;
constexpr double other_cache = 1.5;
constexpr double other_gpu = 1;
constexpr double other_op = 2;

/// Whether what won for `stored` says something about `wanted`. Of other ops only add and sums of
/// as many rows count, since a database may hold very many.
bool is_alike(const Workload& stored, const Workload& wanted) {
  if (stored.op == wanted.op) return true;
  const Op* other = find_op(stored.op);
  const Op& op = op_of(wanted);
  if (other == nullptr || stored.dtype != wanted.dtype || stored.cache != wanted.cache)
    return false;
  if (other->key == "add") return op.kind != Op::Kind::sum && !op.own;
  return op.kind == Op::Kind::sum_rows && other->row_sum.rows == op.row_sum.rows &&
         other->row_sum.producers == op.row_sum.producers;
}

}  // namespace

const std::vector<Winner>& Hints::winners_of(const GpuModel& model, const Workload& workload) {
  for (const Reading& reading : readings_) {
    if (reading.model == model && reading.workload == workload) return reading.winners;
  }
  readings_.push_back({model, workload, kernels_.winners(catalog_, model, workload)});
  return readings_.back().winners;
}

std::vector<Config> Hints::gather(const Problem& problem) {
  std::vector<std::pair<double, Config>> found;
  for (const GpuModel& model : catalog_.gpus()) {
    for (const Workload& workload : catalog_.workloads(model)) {
      if (!is_alike(workload, problem.workload)) continue;
      const double base = (model == gpu_ ? 0 : other_gpu) +
                          (workload.op == problem.workload.op ? 0 : other_op) +
                          (workload.dtype == problem.workload.dtype ? 0 : other_dtype) +
                          (workload.cache == problem.workload.cache ? 0 : other_cache);
      for (const Winner& winner : winners_of(model, workload)) {
        const Race& verdict = winner.verdict.race;
        double distance =
            base + std::abs(std::log2(static_cast<double>(bytes_moved(verdict.problem)) /
                                      static_cast<double>(bytes_moved(problem))));
        for (const Standing& standing : verdict.standings) {
          found.emplace_back(distance, standing.config);
          distance += per_place;
        }
      }
    }
  }
  // Tuning the problem is about to change these.
  std::erase_if(readings_, [&](const Reading& reading) {
    return reading.model == gpu_ && reading.workload == problem.workload;
  });
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<Config> hints = {kernels_.rules(problem.workload).default_config()};
  for (const auto& [distance, stored] : found) {
    if (hints.size() == most_hints) break;
    if (const auto config = kernels_.revived(stored, {problem, gpu_.arch}))
      add_once(hints, *config);
  }
  return hints;
}

}  // namespace vectune
