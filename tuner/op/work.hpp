#pragma once

// How much memory and arithmetic a problem takes.

#include <cstdint>
#include <vector>

#include "tuner/op/op.hpp"

namespace vectune {

struct ArrayUse {
  std::uint64_t elements = 0;
  bool read = false;
  bool written = false;
  Dtype dtype = Dtype::f16;

  std::uint64_t bytes() const { return elements * element_bytes(dtype); }
};

/// The arrays that a launch is given. Those read are in the order of `Arrays::in`, and those
/// written in the order of `Arrays::out`.
std::vector<ArrayUse> arrays_of(const Problem& problem);

/// Whether another kernel's results say what is right.
bool needs_reference(const Op& op);

bool needs_workspace(const Op& op);
std::uint64_t workspace_bytes(const Problem& problem);

/// The most blocks of a `sum`, each of which leaves a partial sum in the workspace.
inline constexpr unsigned most_partial_sums = 8192;

/// What one call has to read and write. Workspaces and padding do not count.
std::uint64_t bytes_moved(const Problem& problem);
std::uint64_t flops(const Problem& problem);

/// Whether planar rows of this length miss the 32-byte alignment that most kernels need.
bool has_ragged_rows(const Problem& problem);

/// The size of its arrays together.
std::uint64_t footprint_bytes(const Problem& problem);

}  // namespace vectune
