#pragma once

#include "tuner/lang/formula.hpp"

namespace vectune {

/// What the kernels need to know of a formula.
struct Anatomy {
  /// Throws bad input for groups that the kernels cannot reduce together.
  explicit Anatomy(const Formula& formula);

  /// Whether a team reduces it, and so its value is known before the next pass.
  bool ends_pass(const Formula::Node& node) const {
    return is_reduction(node.operation) && node.index == group;
  }
  /// A vector has at least so many elements, since an inner group must fit a warp.
  int least_lanes() const { return std::max(inner_group / 32, 1); }

  bool reduces = false;
  int group = 0;              ///< The columns that a team takes, or 0 for a row.
  int inner_group = 0;        ///< The largest of the other reductions' groups.
  int grain = 0;              ///< A vector's elements divide it.
  std::vector<int> divisors;  ///< Of every width that it takes.

  /// For each node: it differs from tile to tile. The others are computed between the passes.
  std::vector<bool> is_in_tile;
  /// For each node: it is computed in one pass, and a later one starts from it.
  std::vector<bool> is_reused;
  /// For each array: the passes that read it at its own columns.
  std::vector<int> passes;
  /// For each array: "read", "rotated" or "written", as the exports' checks of overlap call it.
  std::vector<std::string> uses;
};

/// The nodes that a pass needs for these results, in order. It does not look behind `is_given`.
std::vector<int> nodes_of_pass(const Formula& formula, const Anatomy& anatomy,
                               const std::vector<int>& results, const std::vector<bool>& is_given);

/// What a formula is computed in: f64 if an array needs that, else f32.
Dtype real_of(const Formula& formula, Dtype dtype);

}  // namespace vectune
