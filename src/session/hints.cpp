#include "src/session/hints.hpp"

#include <cmath>

namespace vectune {
namespace {

constexpr std::size_t most_hints = 24;

// How far a stored standing is from the problem, in doublings of size.
constexpr double per_place = 0.4;
constexpr double other_dtype = 0.5;
constexpr double other_cache = 1.5;
constexpr double one_of_its_states = 0.5;
constexpr double other_gpu = 1;
constexpr double other_op = 2;

/// The stored workload's op, if what won for it says something about the wanted one.
const Op* alike_op(const Results& results, const Workload& stored, const Op& op,
                   const Workload& wanted) {
  if (stored.op == wanted.op) return &op;
  if (stored.dtype != wanted.dtype || stored.cache != wanted.cache) return nullptr;
  const Op* other = results.find_op(stored.op);
  return other != nullptr && op.learns_from(*other) ? other : nullptr;
}

double doublings_between(std::uint64_t a, std::uint64_t b) {
  return std::abs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

/// Two shapes may move equally many bytes, and still want very different kernels.
double doublings_along_axes(const Problem& a, const Problem& b) {
  double sum = 0;
  for (std::size_t i = 0; i < std::min(a.shape.size(), b.shape.size()); ++i)
    sum += doublings_between(a.shape[i], b.shape[i]);
  return sum;
}

}  // namespace

bool LastSearch::informs(const Problem& next) const {
  // Sizes ascend, but only the last axis of shapes does.
  const auto is_near = [&](std::uint64_t last, std::uint64_t coming) {
    return coming <= 4 * last && (next.shape.empty() || last <= 4 * coming);
  };
  return problem.workload == next.workload &&
         std::ranges::equal(problem.extents(), next.extents(), is_near);
}

std::vector<Config> rescalings_of(const Config& config, const Space& space) {
  std::vector<Config> found = {config};
  for (int changes = 0; changes < 2; ++changes) {
    for (const Config& near : std::vector(found)) {
      for (std::size_t i = 0; i < near.settings.size(); ++i) {
        const auto* number = std::get_if<std::int64_t>(&config.settings[i].value);
        if (number == nullptr) continue;
        for (const std::int64_t value : {*number / 2, *number * 2}) {
          Config scaled = near;
          scaled.settings[i].value = value;
          if (found.size() < most_hints && space.point_of(scaled)) add_once(found, scaled);
        }
      }
    }
  }
  return found;
}

std::vector<Config> extensions_of(const Config& config, const Space& narrow, const Space& wide) {
  const std::optional<Point> point = wide.point_of(config);
  if (!point) return {};
  const auto near =
      mapped(wide.neighbours(*point), [&](const Point& each) { return wide.config_at(each); });
  return filtered(near, [&](const Config& each) { return !narrow.point_of(each); });
}

std::vector<Config> Hints::gather(const Op& op, const Problem& problem, bool all_round) {
  const std::uint64_t bytes = op.bytes_moved(problem);
  std::vector<std::pair<double, Config>> found;
  for (const GpuModel& model : results_.catalog().gpus()) {
    for (const Workload& workload : results_.catalog().workloads(model)) {
      const Op* other = alike_op(results_, workload, op, problem.workload);
      if (other == nullptr) continue;
      const double base = (model == gpu_ ? 0 : other_gpu) +
                          (workload.op == problem.workload.op ? 0 : other_op) +
                          (workload.dtype == problem.workload.dtype ? 0 : other_dtype);
      const double to_state = all_round && contains(all_round_states, workload.cache)
                                  ? one_of_its_states
                              : workload.cache == problem.workload.cache ? 0
                                                                         : other_cache;
      const auto [read, is_new] = winners_.try_emplace({model, workload, all_round});
      if (is_new) read->second = results_.winners(other, model, workload);
      if (is_new && all_round && workload.cache == problem.workload.cache)
        append(read->second, results_.all_rounders(other, model, workload));
      for (const Winner& winner : read->second) {
        const Race& verdict = winner.verdict.race;
        double distance = base + (winner.states.empty() ? to_state : 0) +
                          std::max(doublings_between(other->bytes_moved(verdict.problem), bytes),
                                   doublings_along_axes(verdict.problem, problem));
        for (const Standing& standing : verdict.standings) {
          found.emplace_back(distance, standing.config);
          distance += per_place;
        }
      }
    }
  }
  winners_.erase({gpu_, problem.workload, all_round});  // Tuning is about to change these.
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<Config> hints = {op.default_config()};
  for (const auto& [distance, stored] : found) {
    if (hints.size() == most_hints) break;
    if (const auto config = op.revived(stored, {problem, gpu_.arch})) add_once(hints, *config);
  }
  return hints;
}

}  // namespace vectune
