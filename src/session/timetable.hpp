#pragma once

#include "src/job/job.hpp"
#include "tuner/core/gpu.hpp"

namespace vectune {

using Moment = std::chrono::steady_clock::time_point;

Moment part_way(Moment from, Moment to, double share);

/// Shares the time until `end` among problems that are done in turn. What one leaves unused, or
/// overdraws, is spread over the rest.
class Timetable {
 public:
  Timetable(const Job& job, const std::vector<Problem>& problems, const Device& device,
            std::optional<Moment> end);

  /// Moves on to the next problem, and returns its deadline.
  std::optional<Moment> next();
  bool is_over() const { return end_ && std::chrono::steady_clock::now() >= *end_; }

  /// The share of all work that is done, when this share of the current problem is.
  double share_done(double of_current) const;

 private:
  std::vector<double> weight_before_ = {0};  // One more than there are problems.
  std::optional<Moment> end_;
  std::size_t started_ = 0;
};

}  // namespace vectune
