#include <algorithm>
#include <cmath>

#include "tuner/search/phases.hpp"

namespace vectune {
namespace {

constexpr std::size_t finalists = 8;
constexpr double safe_time_share = 0.85;

std::size_t first_width(std::size_t launches) {
  return std::max<std::size_t>(static_cast<std::size_t>(1.25 * std::sqrt(launches)), 2);
}

std::size_t rounds_to_narrow(std::size_t width) {
  std::size_t rounds = 1;
  for (; width > finalists; width = (width + 1) / 2) ++rounds;
  return rounds;
}

/// The `width` leaders with the best chance to be the fastest. A point that an earlier round
/// dropped comes back if those that stayed disappoint.
std::vector<Contender> most_hopeful(std::vector<Contender> leaders, std::size_t width) {
  std::ranges::stable_sort(leaders, {}, [](const Contender& leader) {
    return leader.belief.mean - 1.5F * leader.belief.deviation;
  });
  leaders.resize(std::min(leaders.size(), width));
  return leaders;
}

}  // namespace

PointSet contest(const Campaign& campaign, std::size_t launches) {
  Ledger& ledger = campaign.ledger;
  Model& model = campaign.model;
  Budget& budget = campaign.budget;
  model.learn(ledger);
  // Choosing among few points does not deserve the launches meant for many.
  const std::size_t most_samples = std::max<std::size_t>(ledger.entries().size(), 16);
  const std::size_t last_launch = budget.launches_spent() + launches;
  std::size_t width = std::min(first_width(budget.fit(launches, {0, 1}, budget.seconds_left())),
                               model.leaders().size());

  PointSet raced;
  for (std::size_t rounds = rounds_to_narrow(width); rounds > 0;) {
    const std::vector<Contender> field = most_hopeful(model.leaders(), width);
    if (field.empty() || (field.size() == 1 && !ledger.at(field[0].point).inherited)) break;

    const std::size_t share = (last_launch - budget.launches_spent()) / rounds;
    const std::size_t wanted = std::min(share / field.size(), most_samples);
    const double seconds = safe_time_share * budget.seconds_left() / static_cast<double>(rounds);
    const std::size_t samples = budget.fit(wanted, {0, static_cast<double>(field.size())}, seconds);
    if (rounds > 1) width = (width + 1) / 2;
    // The pace is a cautious bound, so a last round that the clock cut short may leave time over.
    if (rounds > 1 || samples == wanted || samples == 0) --rounds;
    if (samples == 0) continue;

    std::vector<Request> requests;
    raced.clear();
    for (const Contender& contender : field) {
      requests.push_back({contender.point, static_cast<int>(samples)});
      raced.insert(contender.point);
    }
    budget.spend(std::move(requests), ledger);
    model.update(ledger);
  }
  return raced;
}

}  // namespace vectune
