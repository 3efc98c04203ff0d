#include "tuner/search/search.hpp"

#include <algorithm>

#include "tuner/search/phases.hpp"

namespace vectune {
namespace {

/// The finalists, then the model's other leaders, then the rest by their own samples.
std::vector<Point> rank(const Campaign& campaign, const PointSet& finalists) {
  std::vector<Point> ranking;
  for (const Leader& leader : campaign.model.leaders()) ranking.push_back(leader.point);
  const PointSet leaders(ranking.begin(), ranking.end());
  for (const Entry* entry : campaign.ledger.fastest()) {
    if (!leaders.contains(entry->point)) ranking.push_back(entry->point);
  }
  std::stable_partition(ranking.begin(), ranking.end(),
                        [&](const Point& point) { return finalists.contains(point); });
  return ranking;
}

}  // namespace

Outcome search(const Space& space, Evaluator& evaluator, const Limits& limits, const Leads& leads,
               std::uint64_t seed) {
  Ledger ledger(space, leads.earlier, evaluator.timer_step_us());
  Model model(space, leads.related, evaluator.timer_step_us());
  Budget budget(evaluator, limits, ledger);
  const Campaign campaign{space, ledger, model, budget};

  const bool covered = limits.exhaustive ? sweep(campaign, leads.hints)
                                         : explore(campaign, leads.hints, limits, seed);
  const std::size_t contest_launches =
      limits.exhaustive ? 2000 + ledger.entries().size() : budget.launches_left();
  const PointSet finalists = contest(campaign, contest_launches);
  return {rank(campaign, finalists), budget.candidates_spent(), budget.launches_spent(), covered};
}

}  // namespace vectune
