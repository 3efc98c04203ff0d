#include <algorithm>
#include <cmath>

#include "tuner/search/phases.hpp"
#include "tuner/search/untried.hpp"

namespace vectune {
namespace {

constexpr std::size_t smallest_batch = 4;
constexpr std::size_t largest_batch = 100;
constexpr std::size_t pool_size = 500;
constexpr double launch_share = 0.4;
constexpr double random_time_share = 0.2;

int samples_per_point(const Budget& budget) {
  constexpr double most = 6;
  std::size_t points = std::max<std::size_t>(budget.candidates_left(), 1);
  // Under a deadline the limits may be mere stand-ins for infinity, whose ratio means nothing.
  if (budget.timed()) points = std::min<std::size_t>(points, 1000);
  const double each =
      launch_share * static_cast<double>(budget.launches_left()) / static_cast<double>(points);
  return static_cast<int>(std::clamp(std::round(each), 1.0, most));
}

/// Appends those of `more` that are new, until there are `most` points.
void extend(std::vector<Point>& points, const std::vector<Point>& more, std::size_t most,
            const Campaign& campaign) {
  for (const Point& point : more) {
    if (points.size() < most && campaign.space.contains(point) &&
        !campaign.ledger.contains(point) && std::ranges::find(points, point) == points.end()) {
      points.push_back(point);
    }
  }
}

/// The points to try before the model has a say.
struct Opening {
  std::vector<Point> leads;
  std::vector<Point> random;
};

Opening plan_opening(const Campaign& campaign, Untried& untried, const std::vector<Point>& hints,
                     std::size_t total, Rng& rng) {
  const std::size_t known = campaign.ledger.entries().size();
  const std::size_t full = std::min((total + known + 4) / 5, largest_batch);
  const std::size_t missing = full - std::min(full, known);
  // Drawn before anything else, so that each size of a job starts from the same compiled kernels.
  const std::vector<Point> random = untried.draw(missing, rng);

  Opening opening;
  std::vector<Point>& leads = opening.leads;
  const std::size_t most_added = std::min((total + 1) / 2, largest_batch);
  const auto added = known > 0 ? untried.unseen_values(most_added, rng) : std::vector<Point>();
  extend(leads, hints, total - added.size(), campaign);
  extend(leads, added, total, campaign);
  extend(leads, campaign.model.related_leaders(), leads.size() + missing / 4, campaign);
  extend(opening.random, random, std::max(missing - std::min(missing, leads.size()), missing / 3),
         campaign);
  return opening;
}

std::size_t batch_size(std::size_t left, std::size_t round, std::size_t planned_rounds) {
  const std::size_t rounds = planned_rounds - std::min(round, planned_rounds - 1);
  return std::clamp((left + rounds - 1) / rounds, smallest_batch, largest_batch);
}

void measure(const Campaign& campaign, const std::vector<Point>& batch, std::size_t anchors,
             int samples) {
  std::vector<Request> requests;
  requests.reserve(batch.size() + anchors);
  for (const Point& point : batch) requests.push_back({point, samples});
  const std::vector<Leader>& leaders = campaign.model.leaders();
  for (std::size_t i = 0; i < std::min(anchors, leaders.size()); ++i) {
    requests.push_back({leaders[i].point, samples});
  }
  campaign.budget.spend(std::move(requests), campaign.ledger);
}

}  // namespace

bool explore(const Campaign& campaign, const std::vector<Point>& hints, const Limits& limits,
             std::uint64_t seed) {
  const auto& [space, ledger, model, budget] = campaign;
  const int samples = samples_per_point(budget);
  const std::size_t contest_launches = budget.launches_left() / 4;
  const std::size_t total =
      std::min(budget.candidates_left(), (budget.launches_left() - contest_launches) / samples);
  const double all_seconds = budget.seconds_left();
  const double contest_seconds = budget.timed() ? contest_time_share * all_seconds : 0;
  Rng rng(seed);
  Untried untried(space, ledger);
  Opening opening = plan_opening(campaign, untried, hints, total, rng);

  for (std::size_t round = 0; budget.candidates_spent() < total; ++round) {
    const std::size_t left = total - budget.candidates_spent();
    if (round > 0 && budget.seconds_left() < (1 - random_time_share) * all_seconds) {
      opening.random.clear();
    }
    std::vector<Point> batch;
    extend(batch, opening.leads, left, campaign);
    extend(batch, opening.random, left, campaign);
    std::size_t count = batch.size();
    if (round > 0 || count == 0 || limits.covers)
      count = std::clamp(batch_size(left, round, limits.covers ? 1 : limits.rounds), count, left);
    // Rounds not much longer than the shortest would be mostly latency.
    const double seconds = std::max(all_seconds / 10, 2 * budget.shortest_round_seconds());
    count = budget.fit(count, {1, static_cast<double>(samples)},
                       std::min(seconds, budget.seconds_left() - contest_seconds));
    if (count == 0) break;
    batch.resize(std::min(batch.size(), count));

    model.learn(ledger);
    if (round == 1) extend(batch, untried.unseen_values(count / 4, rng), count, campaign);
    if (batch.size() < count) {
      const std::vector<Point> pool = untried.draw(pool_size, rng);
      extend(batch, model.propose(pool, ledger, count, rng), count, campaign);
      extend(batch, pool, count, campaign);
    }
    if (batch.empty()) break;

    const std::size_t spare = (budget.launches_left() - contest_launches) / samples - left;
    measure(campaign, batch, std::min(anchors_per_round, spare), samples);
  }
  return untried.exhausted(rng);
}

}  // namespace vectune
