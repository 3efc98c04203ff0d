#include "src/report/table.hpp"

#include <algorithm>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// Characters, not bytes: UTF-8's continuation bytes take no room.
std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_right_.push_back(heading.ends_with('>'));
    if (to_right_.back()) heading.pop_back();
  }
  add(std::move(headings));
}

std::vector<std::string> Table::lines() const {
  std::vector<std::size_t> widths(to_right_.size());
  for (const auto& row : rows_) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], width_of(row[c]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string padding(widths[c] - width_of(row[c]), ' ');
      line += (to_right_[c] ? padding + one_line(row[c]) : one_line(row[c]) + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string Table::text() const { return join(lines(), "\n") + '\n'; }

}  // namespace vectune
