#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/core/trial.hpp"

namespace vectune {

/// What one problem's trials say of one parameter.
struct Effect {
  struct Level {
    Value value;
    double ratio = 0;  ///< The time of the best config with this value, over that of the best one.
    std::size_t configs = 0;
  };

  std::string parameter;
  std::vector<Level> levels;  ///< At least two, the fastest first.
};

/// Pools the races of one problem. It keeps three numbers a config, however many races there are.
class Effects {
 public:
  void add(const std::vector<Trial>& race);

  std::size_t configs() const { return pools_.size(); }
  /// Of the parameters that took more than one value, by name.
  std::vector<Effect> by_parameter() const;

 private:
  struct Pool {
    double weighted_log_time = 0;
    double samples = 0;
    int races = 0;

    double log_time() const { return weighted_log_time / samples; }
  };

  double log_drift(const std::vector<Trial>& race, double step_us) const;

  std::map<std::string, Pool> pools_;  // By config.
};

}  // namespace vectune
