#pragma once

#include <span>

#include "tuner/core/gpu.hpp"
#include "tuner/core/problem.hpp"

namespace vectune {

/// A table for each GPU, whose rows start with an op. An op that is too long for the width gets
/// lines of its own, above its rows.
class OpTable {
 public:
  /// The headings of the columns after the op's, as for `Table`.
  OpTable(std::vector<std::string> headings, std::size_t width)
      : headings_(std::move(headings)), width_(width) {}

  /// A GPU's rows follow one another.
  void add(const GpuModel& gpu, const std::string& op, std::vector<std::string> cells);
  /// With a blank line after each GPU's table.
  std::string text() const;

 private:
  struct OpRow {
    GpuModel gpu;
    std::string op;
    std::vector<std::string> cells;
  };

  std::vector<std::string> headings_;
  std::size_t width_;
  std::vector<OpRow> rows_;
};

/// "2^10..2^28" for ascending shapes, or "12 shapes" where that would crowd a table of this width.
std::string shapes_cell(std::span<const Extents> shapes, std::size_t width);

}  // namespace vectune
