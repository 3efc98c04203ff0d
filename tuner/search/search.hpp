#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "tuner/search/evaluator.hpp"

namespace vectune {

/// What a search may spend. It ends at whichever limit comes first.
struct Limits {
  std::size_t candidates = 0;  ///< Distinct points.
  std::size_t launches = 0;    ///< Samples. A failed point costs one.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  bool exhaustive = false;  ///< Try every point, whatever `candidates` and `launches` say.
  std::size_t rounds = 8;   ///< To spread the candidates over. Fewer are quicker, and learn less.
  bool covers =
      false;  ///< `candidates` is the whole space, so they are tried in the fewest rounds.
};

/// What is known before the search starts.
struct Leads {
  /// Measured on this very problem by an earlier run. These points are not tried anew, but the
  /// leaders are timed again. They use up at most three quarters of each limit. A point with any
  /// failure among them is out.
  std::vector<Observation> earlier;
  /// Points worth an early try, best first: the default, and other sizes' and GPUs' winners.
  std::vector<Point> hints;
  /// Measured on a neighbouring size. They steer the search, but only its own samples rank.
  std::vector<Observation> related;
};

struct Outcome {
  std::vector<Point> ranking;  ///< Points that worked, best first. Empty if none did.
  std::size_t candidates = 0;  ///< Tried by this search: `Leads::earlier` is not counted.
  std::size_t launches = 0;    ///< Likewise.
  bool covered = false;        ///< Every point of the space has been tried.
};

/// Leads outside the space are ignored. Without a deadline, the same seed and samples give the same
/// search. With one, a first small round runs even if it has passed.
Outcome search(const Space& space, Evaluator& evaluator, const Limits& limits, const Leads& leads,
               std::uint64_t seed);

}  // namespace vectune
