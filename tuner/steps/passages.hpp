#pragma once

#include "tuner/core/text.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {

/// Lines as one text, for passages that span several.
class Passages {
 public:
  explicit Passages(const Lines& lines) : text_(join(lines, "\n") + '\n') {}
  Lines lines() const { return lines_of(text_); }

  bool has(std::string_view part) const { return text_.find(part) != std::string::npos; }
  void replace(std::string_view from, std::string_view to) { replace_all(text_, from, to); }

  /// From the first `start` to the next `end`, with both. Empty if there is none.
  std::string passage(std::string_view start, std::string_view end) const {
    const std::size_t first = text_.find(start);
    const std::size_t last = first == std::string::npos ? first : text_.find(end, first);
    return last == std::string::npos ? "" : text_.substr(first, last + end.size() - first);
  }

  /// Puts `to` in the place of that passage, and returns the passage.
  std::string cut(std::string_view start, std::string_view end, std::string_view to = "") {
    std::string old = passage(start, end);
    if (!old.empty()) text_.replace(text_.find(old), old.size(), to);
    return old;
  }

 private:
  std::string text_;
};

}  // namespace vectune
