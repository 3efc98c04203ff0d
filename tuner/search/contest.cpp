#include <algorithm>
#include <cmath>

#include "tuner/search/phases.hpp"

namespace vectune {
namespace {

constexpr std::size_t final_width = 8;
constexpr double safe_time_share = 0.85;

std::size_t first_width(std::size_t launches) {
  return std::max<std::size_t>(static_cast<std::size_t>(1.25 * std::sqrt(launches)), 2);
}

std::size_t rounds_to_narrow(std::size_t width) {
  std::size_t rounds = 1;
  for (; width > final_width; width = (width + 1) / 2) ++rounds;
  return rounds;
}

/// The `width` leaders with the best chance to be the fastest. A point that an earlier round
/// dropped comes back if those that stayed disappoint.
std::vector<Leader> most_hopeful(std::vector<Leader> leaders, std::size_t width) {
  std::ranges::stable_sort(leaders, {}, [](const Leader& leader) {
    return leader.belief.mean - 1.5F * leader.belief.deviation;
  });
  leaders.resize(std::min(leaders.size(), width));
  return leaders;
}

PointSet race(const Campaign& campaign, const std::vector<Leader>& field, std::size_t samples) {
  std::vector<Request> requests;
  PointSet raced;
  for (const Leader& contender : field) {
    requests.push_back({contender.point, static_cast<int>(samples)});
    raced.insert(contender.point);
  }
  campaign.budget.spend(std::move(requests), campaign.ledger);
  campaign.model.update(campaign.ledger);
  return raced;
}

}  // namespace

PointSet contest(const Campaign& campaign, std::size_t launches) {
  const auto& [space, ledger, model, budget] = campaign;
  model.learn(ledger);
  // Choosing among few points does not deserve the launches meant for many.
  const std::size_t most_samples = std::max<std::size_t>(ledger.entries().size(), 16);
  const std::size_t last_launch = budget.launches_spent() + launches;
  std::size_t width = std::min(first_width(budget.fit(launches, {0, 1}, budget.seconds_left())),
                               model.leaders().size());
  const double all_seconds = budget.seconds_left();

  PointSet raced;
  for (std::size_t rounds = rounds_to_narrow(width); rounds > 0;) {
    const std::vector<Leader> field = most_hopeful(model.leaders(), width);
    if (field.empty() || (field.size() == 1 && !ledger.at(field[0].point).inherited)) break;

    const std::size_t share = (last_launch - budget.launches_spent()) / rounds;
    const std::size_t wanted = std::min(share / field.size(), most_samples);
    const double seconds = safe_time_share * budget.seconds_left() / static_cast<double>(rounds);
    const std::size_t samples = budget.fit(wanted, {0, static_cast<double>(field.size())}, seconds);
    if (samples > 0) raced = race(campaign, field, samples);

    // The pace is a cautious bound, so a last round that the clock cut short may leave time over.
    const bool again =
        rounds == 1 && samples > 0 && samples < wanted && budget.seconds_left() > all_seconds / 4;
    if (!again) {
      --rounds;
      width = (width + 1) / 2;
    }
  }
  return raced;
}

}  // namespace vectune
