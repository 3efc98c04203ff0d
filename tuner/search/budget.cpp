#include "tuner/search/budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vectune {
namespace {

// More than any run can spend, and small enough for arithmetic not to overflow.
constexpr std::size_t unlimited = std::size_t{1} << 40;

std::size_t remainder(std::size_t limit, std::size_t used) {
  limit = std::min(limit, unlimited);
  return std::max(limit - std::min(limit, used), (limit + 3) / 4);
}

std::size_t cost(std::size_t samples) { return std::max<std::size_t>(samples, 1); }

std::size_t launches_in(const Ledger& ledger) {
  std::size_t launches = 0;
  for (const Entry& entry : ledger.entries()) launches += cost(entry.samples_us.size());
  return launches;
}

}  // namespace

Budget::Budget(Evaluator& evaluator, const Limits& limits, const Ledger& ledger)
    : evaluator_(evaluator),
      candidates_(limits.exhaustive ? unlimited
                                    : remainder(limits.candidates, ledger.entries().size())),
      launches_(limits.exhaustive ? unlimited : remainder(limits.launches, launches_in(ledger))),
      deadline_(limits.deadline) {}

void Budget::spend(std::vector<Request> requests, Ledger& ledger) {
  std::size_t left = launches_left();
  for (Request& request : requests) {
    request.samples = static_cast<int>(std::min<std::size_t>(request.samples, left));
    left -= request.samples;
  }
  std::erase_if(requests, [](const Request& request) { return request.samples == 0; });
  if (requests.empty()) return;

  const std::vector<Observation> round = evaluator_.measure(requests);
  std::size_t launches = 0;
  for (std::size_t i = 0; i < round.size(); ++i) {
    launches += cost(std::min<std::size_t>(round[i].samples_us.size(), requests[i].samples));
  }
  const std::size_t known = ledger.entries().size();
  ledger.record(round);
  const std::size_t new_points = ledger.entries().size() - known;
  candidates_spent_ += new_points;
  launches_spent_ += launches;

  // From the end of the last round, so that the search's own thinking is paid for too.
  const Clock::time_point now = Clock::now();
  pace_.record({static_cast<double>(new_points), static_cast<double>(launches)},
               std::chrono::duration<double>(now - last_round_end_).count());
  last_round_end_ = now;
}

double Budget::seconds_left() const {
  if (!deadline_) return std::numeric_limits<double>::infinity();
  const Clock::time_point now = Clock::now();
  return now < *deadline_ ? std::chrono::duration<double>(*deadline_ - now).count() : 0;
}

std::size_t Budget::fit(std::size_t wanted, const Work& unit, double seconds) const {
  constexpr double first_round_samples = 48;
  if (!deadline_) return wanted;
  const double units = launches_spent_ == 0 ? std::ceil(first_round_samples / unit.samples)
                                            : pace_.fits(unit, seconds);
  return static_cast<std::size_t>(std::min(units, static_cast<double>(wanted)));
}

}  // namespace vectune
