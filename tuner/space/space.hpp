#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tuner/core/config.hpp"

namespace vectune {

using Rng = std::mt19937_64;

/// Numbers ascend and have an order that a search may use. Names have none.
struct Parameter {
  std::string name;
  std::vector<Value> values;

  bool ordered() const { return std::holds_alternative<std::int64_t>(values.front()); }
};

/// A config as indices: one into each parameter's values.
using Point = std::vector<std::uint16_t>;

/// The part of a space with one value of its first parameter: for each parameter, the indices left.
using Branch = std::vector<std::vector<std::uint16_t>>;

/// The configs that may be tried. A space is sampled and walked, and need never be listed.
class Space {
 public:
  using Predicate = std::function<bool(const Point&)>;

  /// Branches do not overlap. With none given, one branch spans every value.
  Space(std::vector<Parameter> parameters, Predicate admits, std::vector<Branch> branches = {});

  const std::vector<Parameter>& parameters() const { return parameters_; }
  bool contains(const Point& point) const;

  /// A random point, or nothing if many draws were all ruled out. Small branches get more than
  /// their share, so that each is seen.
  std::optional<Point> sample(Rng& rng) const;

  /// The points that differ in one parameter, by any step. A step into another branch also moves
  /// the parameters that this branch restricts.
  std::vector<Point> neighbours(const Point& point) const;

  /// Calls `visit` on each point, in a fixed order, until it returns false.
  void for_each(const std::function<bool(const Point&)>& visit) const;

  /// The number of points before constraints, which `for_each` has to walk.
  double unconstrained_size() const;

  Config config_at(const Point& point) const;
  /// Nothing if the config is outside the space.
  std::optional<Point> point_of(const Config& config) const;

 private:
  std::vector<Parameter> parameters_;
  Predicate admits_;
  std::vector<Branch> branches_;
  std::vector<double> branch_weights_;  // Cumulative.
};

}  // namespace vectune
