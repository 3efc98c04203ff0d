#include "tuner/search/model.hpp"

#include <algorithm>
#include <utility>

#include "tuner/search/learn.hpp"
#include "tuner/search/scores.hpp"

namespace vectune {
namespace {

// These bound the cost of a round: a fit is cubic in its data.
constexpr std::size_t most_data = 300;
constexpr std::size_t most_data_to_learn = 128;
constexpr std::size_t most_related_data = 150;
constexpr int first_steps = 8;
constexpr int later_steps = 3;

constexpr std::size_t leaders_to_vary = 8;
constexpr int climbs = 2;
constexpr std::size_t options_to_vary = 4;
constexpr std::size_t most_neighbours = 100;
constexpr std::size_t shortlist = 250;

}  // namespace

Model::Model(const Space& space, const std::vector<Observation>& related, double step_us)
    : space_(space), prior_(prior_shape(space.parameters())), shape_(prior_) {
  if (related.empty()) return;
  const Ledger ledger(space, related, step_us);
  // The shape learned here stays, as the start for this problem's own.
  const std::vector<Datum> known = scores(ledger, most_related_data);
  refine_shape(known);
  fit(known, ledger);
  related_ = std::exchange(posterior_, std::nullopt);
  for (Leader& leader : std::exchange(leaders_, {})) {
    related_leaders_.push_back(std::move(leader.point));
  }
}

float Model::trend(const Point& point) const { return related_ ? related_->mean(point, 0) : 0; }

std::vector<Datum> Model::data(const Ledger& ledger) const {
  std::vector<Datum> result = scores(ledger, most_data);
  for (Datum& datum : result) datum.trend = trend(datum.point);
  return result;
}

void Model::learn(const Ledger& ledger) {
  const std::vector<Datum> known = data(ledger);
  refine_shape(known);
  fit(known, ledger);
}

void Model::update(const Ledger& ledger) { fit(data(ledger), ledger); }

void Model::refine_shape(const std::vector<Datum>& known) {
  if (known.empty()) return;
  const int steps = std::exchange(learned_, true) ? later_steps : first_steps;
  shape_ = learn_shape(prior_, shape_, thinned(known, most_data_to_learn), steps);
}

void Model::fit(const std::vector<Datum>& known, const Ledger& ledger) {
  leaders_.clear();
  posterior_.reset();
  if (known.empty()) return;
  // Slowest first, because a belief costs least for the last of the data.
  const Posterior& posterior =
      posterior_.emplace(shape_, std::vector(known.rbegin(), known.rend()));
  usual_noise_ = known[known.size() / 4].noise;
  for (std::size_t i = 0; i < std::min(known.size(), thinned_head(most_data)); ++i) {
    if (ledger.at(known[i].point).failed()) break;
    leaders_.push_back({known[i].point, posterior.belief(known.size() - 1 - i)});
  }
  std::ranges::stable_sort(leaders_, {}, [](const Leader& c) { return c.belief.mean; });
}

std::vector<Point> Model::propose(const std::vector<Point>& pool, const Ledger& ledger,
                                  std::size_t count, Rng& rng) const {
  if (!posterior_) return {};
  const Posterior& posterior = *posterior_;
  std::vector<Datum> options;
  PointSet seen;
  const auto consider = [&](const Point& point) {
    if (ledger.contains(point) || !seen.insert(point).second) return;
    const float suggested = trend(point);
    options.push_back({point, posterior.mean(point, suggested), usual_noise_, suggested});
  };
  PointSet varied;
  const auto vary = [&](const Point& point) {
    if (!varied.insert(point).second) return;
    std::vector<Point> neighbours = space_.neighbours(point);
    if (neighbours.size() > most_neighbours) {
      std::ranges::shuffle(neighbours, rng);
      neighbours.resize(most_neighbours);
    }
    std::ranges::for_each(neighbours, consider);
  };

  std::ranges::for_each(pool, consider);
  for (std::size_t i = 0; i < std::min(leaders_.size(), leaders_to_vary); ++i) {
    vary(leaders_[i].point);
  }
  for (int climb = 0; climb < climbs; ++climb) {
    std::ranges::stable_sort(options, {}, &Datum::score);
    // Copied, because `vary` grows the options.
    for (std::size_t i = 0; i < std::min(options.size(), options_to_vary); ++i) {
      vary(Point(options[i].point));
    }
  }
  // Uncertainty costs far more to compute than the mean, so only a shortlist is weighed by it.
  std::ranges::stable_sort(options, {}, &Datum::score);
  options = thinned(std::move(options), shortlist);

  std::vector<Point> batch;
  for (const std::size_t index : posterior.pick(options, count)) {
    batch.push_back(options[index].point);
  }
  return batch;
}

}  // namespace vectune
