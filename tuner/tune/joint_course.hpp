#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

/// Lets the search see several courses as one. A config's sample is the geometric mean of one from
/// each.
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
  struct Lag {
    double log_ratios = 0;
    double samples = 0;
  };

  std::vector<Trial> round(const std::vector<Entrant>& entrants);

  std::span<const Course> courses_;
  Config usual_;
  std::function<bool(const Config&)> may_run_;
  Course joint_;
  std::map<std::string, std::map<Cache, Lag>> lags_;  // By config.
};

}  // namespace vectune
