#include "tuner/steps/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr std::string_view branch_word = "if constexpr (";

std::optional<bool> value_of(const std::string& condition, const Facts& facts) {
  const auto found = facts.find(condition);
  return found == facts.end() ? std::nullopt : std::optional(found->second);
}

/// The condition of the line's `if constexpr`, and what follows it. Both are empty for an `else`.
std::pair<std::string, std::string> split_branch(const std::string& line) {
  const std::size_t word = line.find(branch_word);
  if (word == std::string::npos) return {};
  const std::size_t start = word + branch_word.size();
  std::size_t end = start;
  for (int depth = 1; depth > 0 && end < line.size(); ++end)
    depth += static_cast<int>(line[end] == '(') - static_cast<int>(line[end] == ')');
  return {line.substr(start, end - 1 - start), std::string(trim(line.substr(end)))};
}

class Folder {
 public:
  Folder(const Lines& lines, const Facts& facts) : lines_(lines), facts_(facts) {}

  Lines run() {
    for (; at_ < lines_.size(); ++at_) {
      const std::string& line = lines_[at_];
      if (line.starts_with("#if ") && facts_.contains(line.substr(4))) {
        conditional(facts_.at(line.substr(4)));
      } else if (line.starts_with("#define") && line.ends_with('\\')) {
        macro();
      } else if (!trim(line).starts_with(branch_word)) {
        out_.push_back(choice(line));
      } else if (line.ends_with('{')) {
        chain();
      } else {
        statement(line);
      }
    }
    return out_;
  }

 private:
  void conditional(bool holds) {
    Lines kept;
    for (int depth = 0; lines_.at(++at_) != "#endif" || depth > 0;) {
      const std::string& line = lines_[at_];
      depth += static_cast<int>(line.starts_with("#if")) - static_cast<int>(line == "#endif");
      if (depth == 0 && line.starts_with("#el")) {
        holds = !holds && line.starts_with("#else");
      } else if (holds) {
        kept.push_back(line);
      }
    }
    append(out_, folded(kept, facts_));
  }

  void macro() {
    Lines body;
    for (; lines_.at(at_).ends_with('\\'); ++at_)
      body.push_back(lines_[at_].substr(0, lines_[at_].find_last_not_of(" \\") + 1));
    body.push_back(lines_[at_]);
    body = folded(body, facts_);
    std::size_t width = 0;
    for (std::size_t i = 0; i + 1 < body.size(); ++i) width = std::max(width, body[i].size());
    for (std::size_t i = 0; i + 1 < body.size(); ++i)
      body[i] += std::string(width - body[i].size(), ' ') + " \\";
    append(out_, body);
  }

  void chain() {
    const std::string indent(indent_of(lines_[at_]), ' ');
    bool is_open = false;
    bool is_settled = false;
    while (lines_[at_] != indent + '}') {
      const std::string condition = split_branch(lines_[at_]).first;
      const std::optional<bool> value = condition.empty() ? true : value_of(condition, facts_);
      Lines body;
      while (!lines_.at(++at_).starts_with(indent + '}')) body.push_back(lines_[at_]);
      if (is_settled || value == false) continue;
      is_settled = value.has_value();
      if (is_settled && !is_open) {
        for (std::string& line : body) line.erase(0, line.starts_with("  ") ? 2 : 0);
      } else {
        const std::string test = is_settled ? "" : std::string(branch_word) + condition + ") ";
        out_.push_back(fmt::format("{}{}{}{{", indent, is_open ? "} else " : "", test));
        is_open = true;
      }
      append(out_, folded(body, facts_));
    }
    if (is_open) out_.push_back(indent + '}');
  }

  void statement(const std::string& line) {
    const auto [condition, rest] = split_branch(line);
    const std::optional<bool> value = value_of(condition, facts_);
    if (!value) {
      out_.push_back(line);
    } else if (*value) {
      out_.push_back(line.substr(0, indent_of(line)) +
                     (rest.starts_with("{ ") ? rest.substr(2, rest.size() - 4) : rest));
    }
  }

  std::string choice(const std::string& line) const {
    const std::size_t equals = line.find(" = ");
    const std::size_t question = line.find(" ? ");
    const std::size_t colon = line.rfind(" : ");
    if (equals > question || question > colon || colon == std::string::npos) return line;
    const auto value = value_of(line.substr(equals + 3, question - equals - 3), facts_);
    if (!value) return line;
    std::string first = line.substr(question + 3, colon - question - 3);
    if (first.starts_with('(') && first.ends_with(')')) first = first.substr(1, first.size() - 2);
    return line.substr(0, equals + 3) + (*value ? first + ';' : line.substr(colon + 3));
  }

  const Lines& lines_;
  const Facts& facts_;
  std::size_t at_ = 0;
  Lines out_;
};

}  // namespace

Lines folded(const Lines& lines, const Facts& facts) { return Folder(lines, facts).run(); }

}  // namespace vectune
