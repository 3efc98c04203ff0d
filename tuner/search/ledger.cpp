#include "tuner/search/ledger.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void append(Entry& entry, const std::vector<double>& samples_us, double shift, double step_us) {
  for (const double sample : samples_us) entry.samples_us.push_back(sample * std::exp(-shift));
  const std::size_t count = entry.samples_us.size();
  const LogTime time = log_time(entry.samples_us, step_us);
  entry.centre = time.centre;
  entry.scatter = count > 1 ? time.error * time.error * static_cast<double>(count) : 0;
}

}  // namespace

std::size_t PointHash::operator()(const Point& point) const {
  std::size_t hash = 0;
  for (const std::uint16_t index : point) hash = hash * 1'000'003 + index;
  return hash;
}

Ledger::Ledger(const Space& space, const std::vector<Observation>& inherited, double step_us)
    : step_us_(step_us) {
  for (const Observation& observation : inherited) {
    if (space.contains(observation.point)) add(observation, 0, true);
  }
}

void Ledger::record(const std::vector<Observation>& round) {
  const double shift = drift(round);
  for (const Observation& observation : round) add(observation, shift, false);
}

void Ledger::add(const Observation& observation, double shift, bool inherited) {
  const auto [slot, first] = index_.try_emplace(observation.point, entries_.size());
  if (first) entries_.push_back({.point = observation.point, .inherited = inherited});
  Entry& entry = entries_[slot->second];
  if (!first && entry.failed()) return;
  if (observation.samples_us.empty() || entry.inherited != inherited) entry.samples_us.clear();
  entry.inherited = inherited;
  if (!observation.samples_us.empty()) append(entry, observation.samples_us, shift, step_us_);
}

double Ledger::drift(const std::vector<Observation>& round) const {
  std::vector<const Entry*> before;
  std::vector<Entry> now;
  for (const auto& [point, samples_us] : round) {
    if (samples_us.empty() || !contains(point) || at(point).failed()) continue;
    before.push_back(&at(point));
    append(now.emplace_back(), samples_us, 0, step_us_);
  }
  // With fewer, one point that changed could not be told from a change of the machine.
  if (now.size() < 3) return 0;

  std::vector<const Entry*> both = before;
  for (const Entry& entry : now) both.push_back(&entry);
  const double pooled = pooled_scatter(both);

  std::vector<double> changes;
  std::vector<double> old_variances;
  double variance_of_sum = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    changes.push_back(now[i].centre - before[i]->centre);
    old_variances.push_back(centre_variance(*before[i], pooled));
    variance_of_sum += old_variances.back() + centre_variance(now[i], pooled);
  }
  const double shift = median(changes);
  const double error = std::max(middle_mean_error(changes),
                                std::sqrt(variance_of_sum) / static_cast<double>(now.size()));
  // Leaders were chosen partly for their luck, so they look slower next time even without drift.
  const double luck = shift > 0 ? 2 * std::sqrt(median(old_variances)) : 0;
  return std::abs(shift) > luck + 4 * error ? shift : 0;
}

std::vector<const Entry*> Ledger::fastest() const {
  std::vector<const Entry*> working;
  for (const Entry& entry : entries_) {
    if (!entry.failed()) working.push_back(&entry);
  }
  std::ranges::stable_sort(working, {}, &Entry::centre);
  return working;
}

double pooled_scatter(const std::vector<const Entry*>& entries) {
  std::vector<double> scatters;
  for (const Entry* entry : entries) {
    if (entry->samples_us.size() > 1) scatters.push_back(entry->scatter);
  }
  if (scatters.empty()) return 0;
  // Capped, so that a few points with an outlier do not make all look noisy.
  std::ranges::sort(scatters);
  const double cap = scatters[scatters.size() * 9 / 10];
  double sum = 0;
  for (const double scatter : scatters) sum += std::min(scatter, cap);
  return sum / static_cast<double>(scatters.size());
}

double centre_variance(const Entry& entry, double pooled) {
  constexpr double pooled_weight = 20;
  const auto count = static_cast<double>(entry.samples_us.size());
  return (pooled_weight * pooled + (count - 1) * entry.scatter) / (pooled_weight + count - 1) /
         count;
}

}  // namespace vectune
