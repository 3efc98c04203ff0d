#pragma once

#include <string>
#include <vector>

namespace vectune {

/// Text in aligned columns.
class Table {
 public:
  /// A heading that ends in '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::vector<std::string> lines() const;
  std::string text() const;

 private:
  std::vector<bool> to_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace vectune
