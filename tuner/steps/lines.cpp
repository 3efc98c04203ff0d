#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string text_of(const Lines& lines) {
  Lines kept;
  const auto follows = [&](std::string_view start) {
    return !kept.empty() && kept.back().starts_with(start);
  };
  for (const std::string& line : lines) {
    if (line.empty() && (kept.empty() || kept.back().empty() || kept.back().ends_with('{')))
      continue;
    if (line == "};" && !kept.empty() && kept.back().empty()) kept.pop_back();
    while (line == "#endif" && follows("#el")) kept.pop_back();
    if (line == "#endif" && follows("#if")) {
      kept.pop_back();
    } else {
      kept.push_back(line);
    }
  }
  if (!kept.empty() && !kept.back().empty()) kept.emplace_back();
  return join(kept, "\n") + '\n';
}

std::vector<std::string> names_in(std::string_view line) {
  std::string code;
  bool quoted = false;
  for (std::size_t i = 0; i < line.size() && (quoted || !line.substr(i).starts_with("//")); ++i) {
    quoted ^= line[i] == '"';
    code += quoted ? ' ' : line[i];
  }
  std::vector<std::string> names = words_in(code);
  std::erase(names, "");
  return names;
}

std::size_t count_name(const Lines& lines, const std::string& name) {
  std::size_t count = 0;
  for (const std::string& line : lines) {
    if (line.find(name) != std::string::npos) count += std::ranges::count(names_in(line), name);
  }
  return count;
}

std::size_t indent_of(const std::string& line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

}  // namespace vectune
