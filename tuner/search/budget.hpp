#pragma once

#include "tuner/search/ledger.hpp"
#include "tuner/search/pace.hpp"
#include "tuner/search/search.hpp"

namespace vectune {

/// The one way to the evaluator. It keeps count of what is spent, and sizes rounds to the clock.
class Budget {
 public:
  /// What the ledger holds already counts against the limits, up to three quarters of each.
  Budget(Evaluator& evaluator, const Limits& limits, const Ledger& ledger);

  /// Measures one round, cut to the launches left, and records it.
  void spend(std::vector<Request> requests, Ledger& ledger);

  std::size_t candidates_spent() const { return candidates_spent_; }
  std::size_t launches_spent() const { return launches_spent_; }
  std::size_t candidates_left() const { return candidates_ - candidates_spent_; }
  std::size_t launches_left() const { return launches_ - launches_spent_; }

  bool timed() const { return deadline_.has_value(); }
  /// Infinite without a deadline.
  double seconds_left() const;
  double shortest_round_seconds() const { return pace_.shortest_seconds(); }

  /// How many of `wanted` units fit into a round of `seconds`. Under a deadline the first round is
  /// small, since the pace is unknown, and never empty.
  std::size_t fit(std::size_t wanted, const Work& unit, double seconds) const;

 private:
  using Clock = std::chrono::steady_clock;

  Evaluator& evaluator_;
  std::size_t candidates_;
  std::size_t launches_;
  std::size_t candidates_spent_ = 0;
  std::size_t launches_spent_ = 0;
  std::optional<Clock::time_point> deadline_;
  Clock::time_point last_round_end_ = Clock::now();
  Pace pace_;
};

}  // namespace vectune
