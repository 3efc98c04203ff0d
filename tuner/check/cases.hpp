#pragma once

#include "tuner/op/op.hpp"

namespace vectune {

/// Odd, and more than the largest tile.
inline constexpr std::uint64_t ragged_n = 70'003;

/// A file with what an array holds before a call, or must hold after it.
struct ArrayFile {
  std::size_t array = 0;
  Dtype dtype = Dtype::f32;  ///< The array's.
  bool is_expected = false;
  DataFile file;
};

/// One call on which a plan is checked.
struct CheckCase {
  std::string name;
  Probe formula{};
  std::vector<ProbeArray> arrays;  ///< A workspace has the most elements that any config uses.
  std::vector<std::string> names;
  std::vector<int> places;  ///< For each array, the one whose memory it has.
  std::vector<ArrayFile> files;
  Extents shape;

  std::vector<std::uint64_t> array_bytes() const;
};

/// The timed size. For a check by bounds, then small awkward ones, of which the first is the
/// largest: ragged, short, and in place or on special values. For one by rows, one
/// with hard data, of the same width.
std::vector<CheckCase> check_cases(const Op& op, const Problem& problem, int calls, int sm_count);

}  // namespace vectune
