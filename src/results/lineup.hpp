#pragma once

// Which config serves which shape. `query`, `export` and `tune` all ask here, and so agree.

#include "src/results/results.hpp"
#include "src/results/selection.hpp"
#include "tuner/codegen/dispatch.hpp"

namespace vectune {

/// What an export of one workload runs on one GPU.
///
/// Only tuning vouches for an op that is not general. So a config of it that failed at any shape
/// serves just those that it was chosen for and passed at, and fallbacks follow for the shapes that
/// this or the job's constraints leave with no config.
class Lineup {
 public:
  struct Slot {
    Dispatch::Range range;
    Choice choice;
    bool is_fallback = false;
  };

  /// `winners` are all of the workload's, and `choices` ascend and point into them. A sole choice
  /// that is `for_one_size` gets fallbacks only if it has failed somewhere.
  Lineup(const Results& results, const Job& job, std::span<const Winner> winners,
         const std::vector<Choice>& choices, bool for_one_size = false);

  /// In the order of `Dispatch::ranges`.
  const std::vector<Slot>& slots() const { return slots_; }
  /// One for each chosen config that has failed somewhere.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Null if an export refuses the shape.
  const Slot* serving(const Extents& shape) const;

 private:
  std::optional<Config> config_at(const Config& config, const Extents& shape) const;
  Slot slot_of(const Choice& choice) const;
  void read_failures(const Store& store);
  void add_exact(Slot slot);
  void add_nearest(std::vector<Slot> slots);
  void add_fallbacks(bool depends_on_shape);

  std::span<const Winner> winners_;
  Workload workload_;
  const Op& op_;
  std::vector<LastTrial> failures_;
  std::vector<Slot> slots_;
  std::vector<std::string> warnings_;
};

/// The config for one shape, and where it was measured.
struct Answer {
  Extents shape;
  Choice choice;
  bool is_fallback = false;  ///< The nearest winner cannot serve the shape.
  std::vector<std::string> warnings;
  /// The op fits its kernels to a width, and this one has no result. The choice does not serve it.
  bool gets_general_kernel = false;
};

std::string general_kernel_warning(const Op& op, const Problem& problem);

/// A winner as the answer for its own shape.
inline Answer answer_of(const Winner& winner) {
  return {winner.shape(), {&winner, &winner.best()}};
}

/// What an export of all of a workload's `winners` runs at `shape`. It points into them. Throws
/// `no_result` if that is nothing.
Answer answer_for(const Results& results, const Job& job, std::span<const Winner> winners,
                  const Extents& shape);

}  // namespace vectune
