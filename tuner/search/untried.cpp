#include "tuner/search/untried.hpp"

#include <algorithm>

namespace vectune {
namespace {

constexpr double most_points_to_walk = 4e6;

std::vector<Point> every_point(const Space& space) {
  std::vector<Point> points;
  space.for_each([&](const Point& point) {
    points.push_back(point);
    return true;
  });
  return points;
}

}  // namespace

std::vector<Point> Untried::sample(std::size_t count, Rng& rng) const {
  constexpr int patience = 32;
  std::vector<Point> found;
  PointSet seen;
  for (int repeats = 0; found.size() < count && repeats < patience;) {
    std::optional<Point> point = space_.sample(rng);
    if (!point && space_.unconstrained_size() <= most_points_to_walk) break;
    if (point && !ledger_.contains(*point) && seen.insert(*point).second) {
      found.push_back(std::move(*point));
      repeats = 0;
    } else {
      ++repeats;
    }
  }
  return found;
}

std::vector<Point> Untried::draw(std::size_t count, Rng& rng) {
  if (!listed_) {
    std::vector<Point> found = sample(count, rng);
    if (found.size() == count || space_.unconstrained_size() > most_points_to_walk) return found;
  }
  std::vector<Point>& listed = listed_ ? *listed_ : listed_.emplace(every_point(space_));
  std::erase_if(listed, [&](const Point& point) { return ledger_.contains(point); });
  std::ranges::shuffle(listed, rng);
  return {listed.begin(),
          listed.begin() + static_cast<std::ptrdiff_t>(std::min(count, listed.size()))};
}

std::vector<Point> Untried::unseen_values(std::size_t most, Rng& rng) {
  constexpr std::size_t fast_bases = 64;
  constexpr std::size_t random_bases = 500;
  std::vector<std::vector<bool>> seen;
  for (const Parameter& parameter : space_.parameters()) seen.emplace_back(parameter.values.size());
  const auto mark = [&](const Point& point) {
    for (std::size_t p = 0; p < point.size(); ++p) seen[p][point[p]] = true;
  };
  for (const Entry& entry : ledger_.entries()) mark(entry.point);
  const auto complete = [](const auto& values) { return std::ranges::count(values, false) == 0; };
  if (std::ranges::all_of(seen, complete)) return {};

  std::vector<Point> bases;
  for (const Entry* entry : ledger_.fastest()) {
    if (bases.size() < fast_bases) bases.push_back(entry->point);
  }
  // A value may belong to another branch, or be ruled out beside every fast point.
  for (Point& point : draw(random_bases, rng)) {
    bases.push_back(std::move(point));
  }

  std::vector<Point> found;
  for (std::size_t p = 0; p < seen.size(); ++p) {
    for (std::size_t index = 0; index < seen[p].size(); ++index) {
      for (std::size_t b = 0; b < bases.size() && !seen[p][index] && found.size() < most; ++b) {
        Point point = bases[b];
        point[p] = static_cast<std::uint16_t>(index);
        if (!space_.contains(point)) continue;
        mark(point);
        found.push_back(std::move(point));
      }
    }
  }
  return found;
}

}  // namespace vectune
