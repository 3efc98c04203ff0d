#include "src/report/op_table.hpp"

#include <fmt/format.h>

#include "src/report/table.hpp"
#include "tuner/core/text.hpp"
#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

/// Lines that are broken at spaces.
std::string folded(const std::string& text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : split(text, ' ')) {
    if (lines.empty()) {
      lines.push_back(word);
    } else if (lines.back().size() + 1 + word.size() <= width) {
      lines.back() += ' ' + word;
    } else {
      lines.push_back("  " + word);
    }
  }
  return join(lines, "\n") + '\n';
}

}  // namespace

void OpTable::add(const GpuModel& gpu, const std::string& op, std::vector<std::string> cells) {
  rows_.push_back({gpu, one_line(op), std::move(cells)});
}

std::string OpTable::text() const {
  Table table(headings_);
  for (const OpRow& row : rows_) table.add(row.cells);
  const std::vector<std::string> lines = table.lines();
  const std::size_t taken = std::ranges::max(mapped(lines, &std::string::size)) + 2;
  std::size_t column = 2;
  for (const OpRow& row : rows_) {
    if (row.op.size() + taken <= width_) column = std::max(column, row.op.size());
  }

  std::string text;
  const auto add_line = [&](std::string_view op, const std::string& rest) {
    text += fmt::format("{:<{}}  {}\n", op, column, rest);
  };
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const OpRow& row = rows_[i];
    const bool starts_gpu = i == 0 || rows_[i - 1].gpu != row.gpu;
    if (starts_gpu) {
      text += folded(describe(row.gpu), width_);
      add_line("op", lines.front());
    }
    const bool fits = row.op.size() <= column;
    if (!fits && (starts_gpu || rows_[i - 1].op != row.op)) text += folded(row.op, width_);
    add_line(fits ? row.op : "", lines[i + 1]);
    if (i + 1 == rows_.size() || rows_[i + 1].gpu != row.gpu) text += '\n';
  }
  return text;
}

std::string shapes_cell(std::span<const Extents> shapes, std::size_t width) {
  constexpr std::size_t other_columns = 54;
  if (shapes.size() == 1) return format_shape(shapes.front());
  const bool has_one_axis = shapes.back().size() == 1;
  std::string range = fmt::format("{}{}{}", format_shape(shapes.front()),
                                  has_one_axis ? ".." : " to ", format_shape(shapes.back()));
  if (range.size() + other_columns <= width) return range;
  return fmt::format("{} {}", shapes.size(), has_one_axis ? "sizes" : "shapes");
}

}  // namespace vectune
