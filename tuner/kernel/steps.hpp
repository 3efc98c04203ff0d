#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/core/config.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

// The tuner launches with the very formulas that it exports.
#include "templates/launch/shape.cuh"

/// One kernel launch. Every step of every op takes one argument, an `Arrays<Op>`.
struct Step {
  std::string function;  ///< The template's device function, and the file that holds it.
  std::string file;
  Shape shape{};
  int vec_bytes = 16;
  int unroll = 1;
  int prefetch_kib = 0;
  std::string load = "default";
  std::string store = "default";
  std::string dependent = "off";

  /// Whether it is launched so that it may start before the kernel ahead of it ends.
  bool is_dependent() const { return dependent != "off"; }
};

/// What one call launches, in order.
std::vector<Step> steps_of(const Op& op, const Config& config);
/// The step that does most of the work, whose grid and residency are reported.
std::size_t main_step(const Op& op, const Config& config);

/// The one launch for arrays, or planar rows, that do not all start at a multiple of 32 bytes.
/// Nothing if the op's own kernels take any alignment.
std::optional<Step> view_step(const Op& op);
/// Whether the config takes such arrays itself.
bool takes_any_alignment(const Op& op, const Config& config);

}  // namespace vectune
