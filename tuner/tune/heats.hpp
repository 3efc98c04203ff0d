#pragma once

#include "tuner/tune/course.hpp"

namespace vectune {

/// One field's heat on each of several courses, and what they say together.
class Heats {
 public:
  /// `samples` has each course's, on each allocation.
  Heats(std::span<const Course> courses, const std::vector<Config>& field,
        const std::vector<int>& samples);

  /// Those that worked on every course, with their mean ratios. Empty if the reference did not.
  std::vector<Standing> against(const Config& reference) const;
  /// Those that some course shows to be slower than the reference, or measured above their
  /// `most_ratio`.
  std::vector<Config> losers_to(const Config& reference,
                                const std::function<double(const Config&)>& most_ratio) const;

  void record(const std::string& scope = "");
  void record_as(RaceKind kind, const Config& winner, const std::string& scope);

 private:
  std::vector<std::vector<Standing>> each_against(const Config& reference) const;

  std::span<const Course> courses_;
  std::vector<Race> races_;
};

}  // namespace vectune
