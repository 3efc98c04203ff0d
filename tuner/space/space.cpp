#include "tuner/space/space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vectune {
namespace {

constexpr int draws_per_sample = 2000;

double size_of(const Branch& branch) {
  double size = 1;
  for (const auto& indices : branch) size *= static_cast<double>(indices.size());
  return size;
}

bool has(const std::vector<std::uint16_t>& indices, std::uint16_t index) {
  return std::find(indices.begin(), indices.end(), index) != indices.end();
}

bool inside(const Branch& branch, const Point& point) {
  return std::equal(branch.begin(), branch.end(), point.begin(), point.end(), has);
}

Point nearest_inside(const Branch& branch, Point point) {
  for (std::size_t p = 0; p < point.size(); ++p) {
    const int wanted = point[p];
    point[p] = *std::min_element(branch[p].begin(), branch[p].end(), [&](int left, int right) {
      return std::abs(left - wanted) < std::abs(right - wanted);
    });
  }
  return point;
}

}  // namespace

Space::Space(std::vector<Parameter> parameters, Predicate admits, std::vector<Branch> branches)
    : parameters_(std::move(parameters)),
      admits_(std::move(admits)),
      branches_(std::move(branches)) {
  if (branches_.empty()) {
    Branch& whole = branches_.emplace_back();
    for (const Parameter& parameter : parameters_) {
      auto& indices = whole.emplace_back(parameter.values.size());
      std::iota(indices.begin(), indices.end(), 0);
    }
  }
  std::erase_if(branches_, [](const Branch& branch) { return size_of(branch) == 0; });
  double total = 0;
  for (const Branch& branch : branches_) {
    total += std::sqrt(size_of(branch));
    branch_weights_.push_back(total);
  }
}

bool Space::contains(const Point& point) const {
  const auto holds = [&](const Branch& branch) { return inside(branch, point); };
  return std::any_of(branches_.begin(), branches_.end(), holds) && admits_(point);
}

std::optional<Point> Space::sample(Rng& rng) const {
  if (branches_.empty()) return std::nullopt;
  Point point(parameters_.size());
  for (int draw = 0; draw < draws_per_sample; ++draw) {
    const double weight = std::uniform_real_distribution(0.0, branch_weights_.back())(rng);
    const auto chosen = std::lower_bound(branch_weights_.begin(), branch_weights_.end(), weight);
    const Branch& branch = branches_[chosen - branch_weights_.begin()];
    for (std::size_t p = 0; p < point.size(); ++p) point[p] = branch[p][rng() % branch[p].size()];
    if (admits_(point)) return point;
  }
  return std::nullopt;
}

std::vector<Point> Space::neighbours(const Point& point) const {
  std::vector<Point> found;
  for (const Branch& branch : branches_) {
    if (!inside(branch, point)) {
      Point moved = nearest_inside(branch, point);
      if (admits_(moved)) found.push_back(std::move(moved));
      continue;
    }
    Point moved = point;
    for (std::size_t p = 0; p < point.size(); ++p) {
      for (const std::uint16_t index : branch[p]) {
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
  for (const Branch& branch : branches_) {
    std::vector<std::size_t> odometer(point.size());
    for (bool more = true; more;) {
      for (std::size_t p = 0; p < point.size(); ++p) point[p] = branch[p][odometer[p]];
      if (admits_(point) && !visit(point)) return;
      more = false;
      for (std::size_t p = point.size(); !more && p-- > 0;) {
        odometer[p] = (odometer[p] + 1) % branch[p].size();
        more = odometer[p] != 0;
      }
    }
  }
}

double Space::unconstrained_size() const {
  double size = 0;
  for (const Branch& branch : branches_) size += size_of(branch);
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
