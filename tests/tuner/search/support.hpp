#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include "tuner/search/search.hpp"

namespace vectune {

/// Ordered parameters with the given numbers of values.
inline Space grid(
    const std::vector<int>& sizes, Space::Predicate admits = [](const Point&) { return true; }) {
  std::vector<Parameter> parameters;
  for (const int size : sizes) {
    Parameter parameter{"p" + std::to_string(parameters.size()), {}};
    for (std::int64_t value = 0; value < size; ++value) parameter.values.emplace_back(value);
    parameters.push_back(std::move(parameter));
  }
  return {std::move(parameters), std::move(admits)};
}

/// A point's true time. Zero means that it fails.
using Landscape = std::function<double(const Point&)>;

/// 10 us at `bottom`, and 1% more for each squared step away from it.
inline Landscape bowl(const Point& bottom) {
  return [bottom](const Point& point) {
    double time = 10;
    for (std::size_t p = 0; p < point.size(); ++p) time += 0.1 * std::pow(point[p] - bottom[p], 2);
    return time;
  };
}

/// Times a landscape with noise, and remembers what it was asked.
class Machine final : public Evaluator {
 public:
  explicit Machine(Landscape landscape, double noise = 0.001, double step_us = 0)
      : landscape_(std::move(landscape)), noise_(noise), step_us_(step_us) {}

  std::vector<Observation> measure(const std::vector<Request>& requests) override {
    std::vector<Observation> round;
    for (const Request& request : requests) {
      const double time = landscape_(request.point);
      std::vector<double> samples(time > 0 ? request.samples : 0);
      for (double& sample : samples) sample = read(time * std::exp(noise_ * normal_(rng_)));
      launches += std::max<std::size_t>(samples.size(), 1);
      tried.insert(request.point);
      round.push_back({request.point, samples});
    }
    observations.insert(observations.end(), round.begin(), round.end());
    rounds.emplace_back();
    for (const Request& request : requests) rounds.back().push_back(request.point);
    return round;
  }

  double timer_step_us() const override { return step_us_; }

  std::vector<std::vector<Point>> rounds;
  std::vector<Observation> observations;
  std::set<Point> tried;
  std::size_t launches = 0;

 private:
  double read(double time) {
    if (step_us_ == 0) return time;
    return step_us_ * std::floor(time / step_us_ + std::uniform_real_distribution()(rng_));
  }

  Landscape landscape_;
  double noise_;
  double step_us_;
  Rng rng_{1};
  std::normal_distribution<double> normal_;
};

/// Exact observations of every point, as an earlier run at `speed` would have left them.
inline std::vector<Observation> observe_all(const Space& space, const Landscape& landscape,
                                            double speed = 1) {
  std::vector<Observation> all;
  space.for_each([&](const Point& point) {
    all.push_back({point, std::vector(3, landscape(point) / speed)});
    return true;
  });
  return all;
}

}  // namespace vectune
