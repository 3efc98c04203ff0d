#pragma once

#include <map>

#include "tuner/search/search.hpp"
#include "tuner/tune/course.hpp"

namespace vectune {

/// What is known before a problem is searched.
struct Background {
  Config anchor;               ///< Timed in every round, to tell drift from difference.
  std::vector<Race> earlier;   ///< Of this problem, and fit to reuse.
  std::vector<Config> hints;   ///< Best first.
  std::vector<Trial> related;  ///< Of a neighbouring size.
};

struct Exploration {
  std::vector<Config> ranking;  ///< Configs that worked, best first.
  std::vector<Trial> trials;    ///< One a config, earlier runs' too, corrected for drift.
  std::size_t candidates = 0;   ///< Tried by this run.
  std::size_t launches = 0;
  bool covered = false;
};

/// Runs the search on the GPU, and records each round.
Exploration explore(const Course& course, const Space& space, const Limits& limits,
                    const Background& background, std::uint64_t seed,
                    const std::function<void(double share_done)>& progress);

}  // namespace vectune
