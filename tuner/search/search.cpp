#include "tuner/search/search.hpp"

#include <algorithm>
#include <map>

#include "tuner/stats/estimate.hpp"

namespace vectune {

Outcome search(const Space& space, Evaluator& evaluator, const Limits& limits, const Leads& leads,
               std::uint64_t seed) {
  Rng rng(seed);
  Outcome outcome;
  std::map<Point, std::vector<double>> seen;
  for (const Observation& old : leads.earlier) seen[old.point] = old.samples_us;
  const auto rank = [&] {
    std::vector<std::pair<double, Point>> timed;
    for (const auto& [point, samples] : seen) {
      if (!samples.empty()) timed.emplace_back(middle_mean(samples), point);
    }
    std::sort(timed.begin(), timed.end());
    outcome.ranking.clear();
    for (const auto& [time, point] : timed) outcome.ranking.push_back(point);
  };
  const auto run = [&](const std::vector<Request>& requests) {
    if (requests.empty()) return;
    for (const Observation& result : evaluator.measure(requests)) {
      auto& samples = seen[result.point];
      if (result.samples_us.empty()) samples.clear();
      samples.insert(samples.end(), result.samples_us.begin(), result.samples_us.end());
      outcome.launches += std::max<std::size_t>(result.samples_us.size(), 1);
    }
    rank();
  };
  const auto late = [&] {
    return limits.deadline && outcome.launches > 0 &&
           std::chrono::steady_clock::now() > *limits.deadline;
  };

  const std::size_t wanted = std::min({limits.candidates, limits.launches, std::size_t{2000}});
  const int samples = limits.launches >= 6 * wanted ? 3 : 1;
  for (std::size_t round = 1; round <= 6 && !late(); ++round) {
    std::vector<Point> pool = leads.hints;
    for (std::size_t i = 0; i < 3 && i < outcome.ranking.size(); ++i) {
      for (Point& point : space.neighbours(outcome.ranking[i])) pool.push_back(std::move(point));
    }
    for (std::size_t i = 0; i < wanted + 20; ++i) {
      if (auto point = space.sample(rng)) pool.push_back(*point);
    }
    std::vector<Request> requests;
    for (const Point& point : pool) {
      if (outcome.candidates < wanted * round / 6 && seen.try_emplace(point).second) {
        requests.push_back({point, samples});
        ++outcome.candidates;
      }
    }
    run(requests);
  }
  rank();
  for (std::size_t width = 32; width >= 8 && !late(); width /= 2) {
    const std::size_t each = std::min<std::size_t>((limits.launches - outcome.launches) / 64, 20);
    std::vector<Request> requests;
    for (std::size_t i = 0; each > 0 && i < width && i < outcome.ranking.size(); ++i) {
      requests.push_back({outcome.ranking[i], static_cast<int>(each)});
    }
    run(requests);
  }
  return outcome;
}

}  // namespace vectune
