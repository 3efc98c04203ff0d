#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {
namespace {

/// A declaration with its comment, a directive, or a blank line.
struct Unit {
  Lines lines;                     ///< Of a struct or an enum, those up to its brace.
  std::vector<std::string> names;  ///< What it declares. With none it always stays.
  std::vector<Unit> members;
  bool is_type = false;
  bool is_reached = false;
};

std::string code_of(const std::string& line) {
  return std::string(trim(line.substr(0, line.find("//"))));
}

/// The names that stand right before `marker`.
std::vector<std::string> names_before(const std::string& code, std::string_view marker) {
  std::vector<std::string> names;
  for (auto at = code.find(marker); at != std::string::npos; at = code.find(marker, at + 1)) {
    const std::vector<std::string> before = names_in(code.substr(0, at));
    if (!before.empty() && !is_among(before.back(), "__launch_bounds__ __align__ alignas"))
      names.push_back(before.back());
  }
  return names;
}

std::vector<std::string> declared_by(const std::string& code) {
  const std::vector<std::string> words = names_in(code);
  if (words.size() < 2) return {};
  if (code.starts_with('#')) {
    return is_among(words[0], "define undef") ? Lines{words[1]} : Lines{};
  }
  if (is_among(words[0], "struct class enum using") || words[0].starts_with("VECTUNE_"))
    return {words[1] == "alignas" ? words[3] : words[words[1] == "class" ? 2 : 1]};
  if (words[0] == "extern") return names_before(code, "[]");
  if (contains(words, "constexpr") && code.find(" = ") < code.find('('))
    return names_before(code, " = ");
  std::vector<std::string> called = names_before(code, "(");
  called.resize(std::min<std::size_t>(called.size(), 1));
  return called;
}

/// Reads up to the end of the lines, or of the struct that `at` is in.
std::vector<Unit> read_units(const Lines& lines, std::size_t& at, bool in_enum) {
  std::vector<Unit> units;
  while (at < lines.size() && lines[at] != "};") {
    Unit& unit = units.emplace_back();
    std::string code;
    for (std::ptrdiff_t depth = 0; at < lines.size();) {
      const std::string& line = unit.lines.emplace_back(lines[at++]);
      const std::string own = code_of(line);
      if (code.empty() && own.starts_with("template <")) {
        while (!unit.lines.back().ends_with('>')) unit.lines.push_back(lines.at(at++));
        continue;
      }
      code += own;
      if (code.empty() && !line.empty()) continue;
      // Branches of an #if may each open the same bracket, but never a brace.
      depth += std::ranges::count(own, '{') - std::ranges::count(own, '}');
      const bool is_type = is_among(line.substr(0, line.find(' ')), "struct class enum");
      if (is_type && !code.empty() && own.ends_with('{')) {
        unit.is_type = true;
        unit.members = read_units(lines, at, code.starts_with("enum"));
        ++at;
        break;
      }
      if (code.starts_with('#') ? !line.ends_with('\\')
                                : depth == 0 && (code.empty() || in_enum || code.ends_with(';') ||
                                                 code.ends_with('}') || code.ends_with(':') ||
                                                 code.starts_with("VECTUNE_")))
        break;
    }
    unit.names = in_enum ? names_in(code) : declared_by(code);
    if (!code.starts_with("enum") || code.starts_with("enum class")) continue;
    for (const Unit& member : unit.members) append(unit.names, member.names);
  }
  return units;
}

/// Whether it reached any unit that it had not before.
bool reach(std::vector<Unit>& units, Words& used) {
  bool grew = false;
  for (Unit& unit : units) {
    const auto is_used = [&](const std::string& name) { return used.contains(name); };
    if (!unit.is_reached && (unit.names.empty() || std::ranges::any_of(unit.names, is_used))) {
      unit.is_reached = grew = true;
      for (const std::string& line : unit.lines) {
        for (const std::string& name : names_in(line)) used.insert(name);
      }
    }
    if (unit.is_reached) grew |= reach(unit.members, used);
  }
  return grew;
}

void write(const std::vector<Unit>& units, Lines& out) {
  for (const Unit& unit : units) {
    if (!unit.is_reached) continue;
    append(out, unit.lines);
    write(unit.members, out);
    if (unit.is_type) out.emplace_back("};");
  }
}

}  // namespace

Lines pruned(const Lines& lines, Words roots) {
  std::size_t at = 0;
  std::vector<Unit> units = read_units(lines, at, false);
  while (reach(units, roots)) {
  }
  Lines out;
  write(units, out);
  return lines_of(text_of(out));
}

}  // namespace vectune
