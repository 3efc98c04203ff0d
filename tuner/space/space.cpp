#include "tuner/space/space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vectune {
namespace {

constexpr int draws_per_sample = 2000;

double size_of(const Family& family) {
  double size = 1;
  for (const auto& indices : family) size *= static_cast<double>(indices.size());
  return size;
}

bool has(const std::vector<std::uint16_t>& indices, std::uint16_t index) {
  return std::find(indices.begin(), indices.end(), index) != indices.end();
}

bool inside(const Family& family, const Point& point) {
  return std::equal(family.begin(), family.end(), point.begin(), point.end(), has);
}

Point nearest_inside(const Family& family, Point point) {
  for (std::size_t p = 0; p < point.size(); ++p) {
    const int wanted = point[p];
    point[p] = *std::min_element(family[p].begin(), family[p].end(), [&](int left, int right) {
      return std::abs(left - wanted) < std::abs(right - wanted);
    });
  }
  return point;
}

}  // namespace

Space::Space(std::vector<Parameter> parameters, Predicate admits, std::vector<Family> families)
    : parameters_(std::move(parameters)),
      admits_(std::move(admits)),
      families_(std::move(families)) {
  if (families_.empty()) {
    Family& whole = families_.emplace_back();
    for (const Parameter& parameter : parameters_) {
      auto& indices = whole.emplace_back(parameter.values.size());
      std::iota(indices.begin(), indices.end(), 0);
    }
  }
  std::erase_if(families_, [](const Family& family) { return size_of(family) == 0; });
  double total = 0;
  for (const Family& family : families_) {
    total += std::sqrt(size_of(family));
    family_weights_.push_back(total);
  }
}

bool Space::contains(const Point& point) const {
  const auto holds = [&](const Family& family) { return inside(family, point); };
  return std::any_of(families_.begin(), families_.end(), holds) && admits_(point);
}

std::optional<Point> Space::sample(Rng& rng) const {
  if (families_.empty()) return std::nullopt;
  Point point(parameters_.size());
  for (int draw = 0; draw < draws_per_sample; ++draw) {
    const double weight = std::uniform_real_distribution(0.0, family_weights_.back())(rng);
    const auto chosen = std::lower_bound(family_weights_.begin(), family_weights_.end(), weight);
    const Family& family = families_[chosen - family_weights_.begin()];
    for (std::size_t p = 0; p < point.size(); ++p) point[p] = family[p][rng() % family[p].size()];
    if (admits_(point)) return point;
  }
  return std::nullopt;
}

std::vector<Point> Space::neighbours(const Point& point) const {
  std::vector<Point> found;
  for (const Family& family : families_) {
    if (!inside(family, point)) {
      Point moved = nearest_inside(family, point);
      if (admits_(moved)) found.push_back(std::move(moved));
      continue;
    }
    Point moved = point;
    for (std::size_t p = 0; p < point.size(); ++p) {
      for (const std::uint16_t index : family[p]) {
        moved[p] = index;
        if (index != point[p] && admits_(moved)) found.push_back(moved);
      }
      moved[p] = point[p];
    }
  }
  return found;
}

void Space::for_each(const std::function<bool(const Point&)>& visit) const {
  Point point(parameters_.size());
  for (const Family& family : families_) {
    std::vector<std::size_t> odometer(point.size());
    for (bool more = true; more;) {
      for (std::size_t p = 0; p < point.size(); ++p) point[p] = family[p][odometer[p]];
      if (admits_(point) && !visit(point)) return;
      more = false;
      for (std::size_t p = point.size(); !more && p-- > 0;) {
        odometer[p] = (odometer[p] + 1) % family[p].size();
        more = odometer[p] != 0;
      }
    }
  }
}

double Space::unconstrained_size() const {
  double size = 0;
  for (const Family& family : families_) size += size_of(family);
  return size;
}

Config Space::config_at(const Point& point) const {
  Config config;
  for (std::size_t p = 0; p < point.size(); ++p) {
    config.settings.push_back({parameters_[p].name, parameters_[p].values[point[p]]});
  }
  return config;
}

std::optional<Point> Space::point_of(const Config& config) const {
  Point point;
  for (const Parameter& parameter : parameters_) {
    const Value* value = config.find(parameter.name);
    if (value == nullptr) return std::nullopt;
    const auto found = std::find(parameter.values.begin(), parameter.values.end(), *value);
    if (found == parameter.values.end()) return std::nullopt;
    point.push_back(static_cast<std::uint16_t>(found - parameter.values.begin()));
  }
  if (!contains(point)) return std::nullopt;
  return point;
}

}  // namespace vectune
