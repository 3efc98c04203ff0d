#include <algorithm>
#include <utility>

#include "tuner/search/phases.hpp"

namespace vectune {
namespace {

constexpr std::size_t points_per_round = 256;
constexpr int samples_per_visit = 4;

/// The fastest few that still work.
std::vector<Point> anchors_among(std::vector<Point> points, const Ledger& ledger) {
  std::erase_if(points, [&](const Point& point) { return ledger.at(point).failed(); });
  std::ranges::stable_sort(points, {}, [&](const Point& point) { return ledger.at(point).centre; });
  points.resize(std::min(points.size(), anchors_per_round));
  return points;
}

}  // namespace

bool sweep(const Campaign& campaign, const std::vector<Point>& hints) {
  Ledger& ledger = campaign.ledger;
  Budget& budget = campaign.budget;
  // A sweep that would just fit is worth more than a long contest.
  const double contest_seconds =
      budget.timed() ? contest_time_share / 2 * budget.seconds_left() : 0;
  std::vector<Point> anchors;
  for (const Entry& entry : ledger.entries()) anchors.push_back(entry.point);
  anchors = anchors_among(std::move(anchors), ledger);

  std::vector<Point> batch;
  std::size_t room = 0;
  const auto measure = [&] {
    batch.insert(batch.end(), anchors.begin(), anchors.end());
    std::vector<Request> requests;
    requests.reserve(batch.size());
    for (const Point& point : batch) requests.push_back({point, samples_per_visit});
    budget.spend(std::move(requests), ledger);
    anchors = anchors_among(std::exchange(batch, {}), ledger);
  };
  bool in_time = true;
  const auto visit = [&](const Point& point) {
    if (ledger.contains(point) || std::ranges::find(batch, point) != batch.end()) return true;
    if (batch.empty()) {
      // Half of what is left, since later points may cost more than those so far.
      const double seconds = budget.seconds_left() - contest_seconds;
      room = budget.fit(points_per_round, {1, samples_per_visit}, seconds / 2);
      if (room == 0) room = budget.fit(points_per_round, {1, samples_per_visit}, seconds);
      in_time = room > 0;
      if (!in_time) return false;
    }
    batch.push_back(point);
    if (batch.size() == room) measure();
    return true;
  };

  for (const Point& hint : hints) {
    if (campaign.space.contains(hint) && !visit(hint)) return false;
  }
  campaign.space.for_each(visit);
  if (!batch.empty()) measure();
  return in_time;
}

}  // namespace vectune
