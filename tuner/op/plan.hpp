#pragma once

#include <array>

#include "tuner/source/compile_unit.hpp"

namespace vectune {

// The tuner launches with the very formulas that it exports.
#include "templates/launch/shape.cuh"

/// The newest architecture that the templates know. It accepts every config that any does.
inline constexpr int newest_arch = 120;

struct PlannedLaunch {
  using Dimensions = std::array<unsigned, 3>;

  std::string entry;  ///< Filled in once it is compiled, if the plan's unit names its kernels.
  Dimensions grid = {1, 1, 1};
  Dimensions block = {1, 1, 1};
  unsigned shared_bytes = 0;
  /// If it is tiled, `shape`, `span_bytes` and the GPU decide the grid and the shared memory.
  bool is_tiled = false;
  Shape shape{};
  std::uint64_t span_bytes = 0;
  bool dependent = false;
  bool cooperative = false;
  /// The problem's arrays that are zeroed just before it, each with so many bytes.
  std::vector<std::pair<std::size_t, std::uint64_t>> zeroed;

  /// One for each parameter, or all of them for one that is a struct.
  std::vector<std::uint64_t> words;
  /// For each word, which of the problem's arrays gives it its address, or -1.
  std::vector<int> arrays;

  void pass_word(std::uint64_t word, int array = -1) {
    words.push_back(word);
    arrays.push_back(array);
  }
  void pass_array(std::size_t array) { pass_word(0, static_cast<int>(array)); }

  unsigned threads() const { return block[0] * block[1] * block[2]; }
  Dimensions grid_on(unsigned blocks_per_wave) const {
    return is_tiled ? Dimensions{grid_blocks(shape, span_bytes, blocks_per_wave), 1, 1} : grid;
  }
};

/// A module's variable, and which of the problem's arrays it gets a copy of.
struct PlannedSymbol {
  std::string name;  ///< Lowered. Filled in once the unit is compiled.
  std::size_t array = 0;
  std::uint64_t bytes = 0;
};

/// What is compiled and launched for one call of one config on one problem.
struct Plan {
  enum class Checking {
    bounds,     ///< Within the formula's rounding errors, at the timed size and at awkward ones.
    rows,       ///< The same for a `Check` that is `by_rows`.
    tolerance,  ///< At the timed size only.
    reference,  ///< It says what is right for the plans after it.
    none,
  };

  Checking checking = Checking::none;
  CompileUnit unit;
  /// The unit's source only defines the entries, after the op's preamble, and so can be batched.
  bool follows_preamble = false;
  std::vector<PlannedLaunch> launches;
  std::size_t main = 0;          ///< The launch whose grid and residency are reported.
  std::uint64_t copy_bytes = 0;  ///< In place of any code: the driver's copy of so many bytes.
  std::vector<PlannedSymbol> symbols;  ///< One for each of the unit's variables.
  /// How much of each scratch array it may use, if that is not all.
  std::vector<std::uint64_t> scratch_elements;
  std::string objection;  ///< Why it has no launches, if so.
};

}  // namespace vectune
