#include "src/results/deletion.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

template <class Item>
bool is_wanted(const std::vector<Item>& wanted, const Item& item) {
  return wanted.empty() || contains(wanted, item);
}

bool takes_race(const ResultFilter& filter, const GpuModel& gpu, const RaceEntry& race) {
  if (race.kind != RaceKind::all_round) return filter.takes(gpu, race.problem.workload);
  // What was left of an all-rounder would answer nothing, and still mark its search as finished.
  return std::ranges::any_of(all_round_states, [&](Cache cache) {
    return filter.takes(gpu, race.problem.in_state(cache).workload);
  });
}

class Staleness {
 public:
  explicit Staleness(const Results& results) : results_(results) {}

  /// Whether it ran on another source, or belongs to a winner that today's op rules out.
  bool is_stale(const Op& op, const GpuModel& gpu, const RaceEntry& race) {
    const Workload& workload = race.problem.workload;
    const auto [entry, is_new] = known_.try_emplace({gpu, workload});
    Today& today = entry->second;
    if (is_new) {
      today = {op.source_fingerprint(workload.dtype), results_.winners(&op, gpu, workload),
               results_.all_rounders(&op, gpu, workload)};
    }
    const auto is_ruled_out = [&](const Winner& winner) {
      return winner.stale && winner.origin == Origin::local &&
             winner.verdict.race.source == today.source && winner.shape() == race.problem.extents();
    };
    return race.source != today.source ||
           std::ranges::any_of(
               race.kind == RaceKind::all_round ? today.all_rounders : today.winners, is_ruled_out);
  }

 private:
  struct Today {
    std::string source;
    std::vector<Winner> winners;
    std::vector<Winner> all_rounders;
  };

  const Results& results_;
  std::map<std::pair<GpuModel, Workload>, Today> known_;
};

std::vector<std::string> spaced_words(const std::string& text) {
  return filtered(split(one_line(text), ' '),
                  [](const std::string& word) { return !word.empty(); });
}

}  // namespace

bool ResultFilter::takes(const GpuModel& model, const Workload& workload) const {
  return (!gpu || model == *gpu) && is_wanted(ops, workload.op) &&
         is_wanted(dtypes, workload.dtype) && is_wanted(caches, workload.cache);
}

Deletion plan_deletion(const Results& results, const std::vector<RunEntry>& stored,
                       const ResultFilter& filter) {
  Deletion deletion;
  Staleness staleness(results);
  const auto goes = [&](const GpuModel& gpu, const RaceEntry& race) {
    if (!takes_race(filter, gpu, race)) return false;
    if (!filter.only_stale) return true;
    const std::string& key = race.problem.workload.op;
    const std::size_t index = index_in(filter.job_ops, key, &Op::key);
    const Op* op =
        index < filter.job_ops.size() ? filter.job_ops[index].get() : results.find_op(key);
    if (op == nullptr) deletion.unjudged.insert(key);
    return op != nullptr && staleness.is_stale(*op, gpu, race);
  };
  const bool takes_whole_runs =
      filter.ops.empty() && filter.dtypes.empty() && filter.caches.empty() && !filter.only_stale;
  for (const RunEntry& entry : stored) {
    const GpuModel& gpu = entry.run.device.model;
    if (!is_wanted(filter.runs, entry.run.id) || (filter.gpu && gpu != *filter.gpu)) continue;
    auto races = filtered(entry.races, [&](const RaceEntry& race) { return goes(gpu, race); });
    if (races.empty() && !takes_whole_runs) continue;
    for (const RaceEntry& race : races)
      deletion.takes_other_states |= !is_wanted(filter.caches, race.problem.workload.cache);
    deletion.whole_runs += races.size() == entry.races.size() ? 1 : 0;
    deletion.runs.push_back({entry.run, std::move(races)});
  }
  return deletion;
}

bool names_shipped(const ResultFilter& filter) {
  if (!filter.runs.empty() || filter.only_stale) return false;
  const Store shipped = Store::shipped();
  for (const GpuModel& gpu : shipped.gpus()) {
    for (const Workload& workload : shipped.workloads(gpu)) {
      if (filter.takes(gpu, workload)) return true;
    }
  }
  return false;
}

std::string find_run(const std::vector<RunEntry>& stored, const std::string& start) {
  std::vector<std::string> ids;
  for (const RunEntry& entry : stored) {
    if (entry.run.id == start) return start;
    if (entry.run.id.starts_with(start)) ids.push_back(entry.run.id);
  }
  if (ids.size() == 1) return ids.front();
  if (ids.empty()) {
    throw Error(
        ErrorKind::no_result,
        fmt::format("no run's id begins with {}. `db list --runs` shows them", quote(start)));
  }
  throw bad_input(
      fmt::format("the ids of {} runs begin with {}: give more of it", ids.size(), quote(start)));
}

std::vector<std::string> find_stored_ops(const Results& results,
                                         const std::vector<RunEntry>& stored,
                                         const std::string& name) {
  std::set<std::string> keys;
  for (const RunEntry& entry : stored) {
    for (const RaceEntry& race : entry.races) keys.insert(race.problem.workload.op);
  }
  return filtered<std::string>({keys.begin(), keys.end()}, [&](const std::string& key) {
    return spaced_words(name) == spaced_words(key) ||
           spaced_words(name) == spaced_words(results.title_of(key));
  });
}

}  // namespace vectune
