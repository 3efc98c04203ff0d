#include "src/session/timetable.hpp"

#include <cmath>

#include "tuner/measure/method.hpp"

namespace vectune {

Moment part_way(Moment from, Moment to, double share) {
  return from + std::chrono::duration_cast<Moment::duration>((to - from) * share);
}

Timetable::Timetable(const Job& job, const std::vector<Problem>& problems, const Device& device,
                     std::optional<Moment> end)
    : end_(end) {
  // Compiling and checking cost about as much as samples of this length would.
  constexpr double fixed_us = 300;
  for (const Problem& problem : problems) {
    weight_before_.push_back(weight_before_.back() + fixed_us +
                             expected_sample_us(job.op(problem.workload), problem, device));
  }
}

std::optional<Moment> Timetable::next() {
  ++started_;
  if (!end_) return std::nullopt;
  const double share = (share_done(1) - share_done(0)) / (1 - share_done(0));
  return part_way(std::chrono::steady_clock::now(), *end_, share);
}

double Timetable::share_done(double of_current) const {
  return std::lerp(weight_before_[started_ - 1], weight_before_[started_], of_current) /
         weight_before_.back();
}

}  // namespace vectune
