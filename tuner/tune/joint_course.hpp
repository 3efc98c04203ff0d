#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

/// Lets the search see several courses as one. A config's sample is the geometric mean of one from
/// each, with a surcharge for every course on which it is behind the usual config. That leads the
/// search to configs that lose nowhere.
class JointCourse {
 public:
  /// `may_run` says whether a config is legal in every state.
  JointCourse(std::span<const Course> courses, Config usual,
              std::function<bool(const Config&)> may_run);
  JointCourse(const JointCourse&) = delete;
  JointCourse& operator=(const JointCourse&) = delete;

  const Course& course() const { return joint_; }

  /// Whether its samples so far put it more than a little behind the usual config on some course.
  bool seems_to_lose(const Config& config) const;

 private:
  /// Behind the usual config on one course.
  struct Lag {
    double log_ratios = 0;
    double samples = 0;

    double value() const { return log_ratios / samples; }
  };

  std::vector<Trial> round(const std::vector<Entrant>& entrants);
  double surcharge(const Config& config) const;

  std::span<const Course> courses_;
  Config usual_;
  std::function<bool(const Config&)> may_run_;
  Course joint_;
  std::map<std::string, std::map<Cache, Lag>> lags_;  // By config.
};

}  // namespace vectune
