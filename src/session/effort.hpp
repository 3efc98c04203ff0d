#pragma once

#include "src/job/job.hpp"
#include "tuner/core/gpu.hpp"
#include "tuner/search/search.hpp"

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

/// What a search may spend when no budget is given. `informed` means that a neighbouring size has
/// just been searched.
Limits usual_limits(const Op& op, const Problem& problem, const Device& device, bool informed);

/// Those limits, for a user's kernel: its bytes do not tell how long a sample takes, and its space
/// is often small enough to try whole.
Limits fitted_limits(Limits usual, const Space& space, double sample_us);

/// The same for an all-rounder, of which a sample is one in each state. Nothing if the states are
/// so slow that the neighbouring size's finalists have to do.
std::optional<Limits> all_round_limits(const Op& op, const Problem& problem, const Device& device,
                                       bool informed);

/// What it may spend until a deadline.
Limits limits_until(Moment deadline);

}  // namespace vectune
