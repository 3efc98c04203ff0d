#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/steps/fold.hpp"

namespace vectune {
namespace {

constexpr std::size_t widest_line = 100;

bool has(const std::string& line, std::string_view part) {
  return line.find(part) != std::string::npos;
}

/// The arguments in the first brackets from `at`, which then is the place after them.
std::vector<std::string> arguments_from(const std::string& text, std::size_t& at) {
  const std::size_t start = at = text.find('(', at) + 1;
  for (int depth = 1; depth > 0; ++at)
    depth += static_cast<int>(text.at(at) == '(') - static_cast<int>(text.at(at) == ')');
  return split(text.substr(start, at - 1 - start), ',');
}

std::vector<std::string> last_names_in_brackets(const std::string& text) {
  std::size_t at = 0;
  return mapped(arguments_from(text, at), [](const std::string& argument) {
    return argument.empty() ? argument : names_in(argument).back();
  });
}

/// Puts the comment above `definition`, and its body, in the place of `use`. What is left of the
/// definition is for `pruned` to drop.
void move_body(Lines& lines, Lines::iterator definition, Lines body, Lines::iterator use) {
  while ((--definition)->starts_with("template <")) {
  }
  for (; definition->starts_with("//"); --definition) body.insert(body.begin(), "  " + *definition);
  for (std::string& line : body) {
    if (!line.empty() && !line.starts_with('#')) line.insert(0, indent_of(*use) - 2, ' ');
    if (line.size() > widest_line) return;
  }
  lines.insert(lines.erase(use), body.begin(), body.end());
}

Lines::iterator find_statement(Lines& lines, const std::string& start) {
  return std::ranges::find_if(
      lines, [&](const std::string& line) { return trim(line).starts_with(start); });
}

void inline_address(std::string& line, const std::string& function) {
  const std::size_t start = line.find(function + '<');
  if (start == std::string::npos || is_word_letter(line[start - 1])) return;
  const std::size_t open = start + function.size() + 1;
  std::size_t end = line.find(">(v, ", open);
  if (end == std::string::npos) return;
  const std::string type = line.substr(open, end - open);
  const std::vector<std::string> arguments = arguments_from(line, end);
  const bool reads = function == "input";
  const std::string array = fmt::format("v.{}[{}]", reads ? "in" : "out", arguments[1]);
  const bool is_element = type.ends_with("Element");
  const bool is_read = line[start - 1] == '*';
  const std::string pointer =
      is_element ? array : fmt::format("({}{}*){}", reads ? "const " : "", type, array);
  const std::size_t from = is_read ? start - 1 : start;
  line.replace(from, end - from,
               is_read ? pointer + '[' + arguments[2] + ']' : pointer + " + " + arguments[2]);
}

/// Neighbouring constants of one type share a declaration where they fit on a line.
Lines joined(const Lines& lines) {
  Lines out;
  for (const std::string& line : lines) {
    const std::string start = line.substr(0, line.rfind(' ', line.find(" = ") - 1) + 1);
    if (trim(line).starts_with("constexpr ") && !out.empty() && out.back().starts_with(start) &&
        out.back().ends_with(';') && out.back().size() + line.size() - start.size() < widest_line) {
      out.back().back() = ',';
      out.back() += ' ' + line.substr(start.size());
    } else {
      out.push_back(line);
    }
  }
  return out;
}

}  // namespace

void inline_macro(Lines& lines, const std::string& name) {
  const auto definition = find_statement(lines, "#define " + name + '(');
  const auto use = find_statement(lines, name + '(');
  if (use == lines.end() || count_name(lines, name) != 3) return;  // The third is its #undef.
  const std::string parameter = fmt::format("\" {} \"", last_names_in_brackets(*definition)[0]);
  Lines body;
  for (auto line = definition; line->ends_with('\\');) {
    ++line;
    body.push_back(line->substr(0, line->find_last_not_of(" \\") + 1));
    replace_all(body.back(), parameter, split(*use, '"')[1]);
  }
  move_body(lines, std::prev(definition)->starts_with("//") ? std::prev(definition) : definition,
            body, use);
}

void inline_function(Lines& lines, const std::string& name) {
  const auto definition = find_statement(lines, "__device__ __forceinline__ void " + name + '(');
  const auto use = find_statement(lines, name + '<');
  if (use == lines.end() || count_name(lines, name) != 2) return;
  std::string head = *definition;
  auto first = std::next(definition);
  while (!head.ends_with('{')) head += *first++;
  const Lines body(first, std::find(first, lines.end(), "}"));
  for (const std::string& parameter : last_names_in_brackets(
           '(' + std::prev(definition)->substr(std::string_view("template <").size()) + ')')) {
    if (!is_among(parameter, "Op Config") && count_name(body, parameter) > 0) return;
  }
  if (count_name(body, "return") > 0) return;
  if (last_names_in_brackets(head) == last_names_in_brackets(*use))
    move_body(lines, definition, body, use);
}

void inline_expression(Lines& lines, const std::string& name) {
  const auto definition =
      std::ranges::find_if(lines, [&](const auto& line) { return has(line, ' ' + name + '('); });
  const auto use =
      std::ranges::find_if(lines, [&](const auto& line) { return has(line, name + "<Config>("); });
  if (use == lines.end() || count_name(lines, name) != 2 || definition[2] != "}") return;
  std::string value = definition[1].substr(std::string_view("  return ").size());
  if (has(*use, "+ " + name)) value = '(' + value.substr(0, value.size() - 1) + ");";
  const std::string line = use->substr(0, use->find(name)) + value;
  if (!use->ends_with(");") || line.size() > widest_line) return;
  *use = line;
  if (definition[-2].starts_with("//"))
    lines.insert(use, std::string(indent_of(line), ' ') + definition[-2]);
}

void inline_tile_loop(Lines& lines) {
  const auto definition = find_statement(lines, "__device__ __forceinline__ void for_each_tile(");
  const auto use = find_statement(lines, "for_each_tile(");
  if (use == lines.end() || count_name(lines, "for_each_tile") != 2) return;
  const auto end = std::find(use, lines.end(), "  });");
  Lines body;
  for (auto line = std::next(definition); *line != "}"; ++line) {
    if (trim(*line) != "work(start, count);") {
      body.push_back(*line);
      continue;
    }
    // The lambda's early return becomes a block.
    const std::string indent(indent_of(*line), ' ');
    bool is_in_block = false;
    for (std::string own : Lines(std::next(use), end)) {
      if (own.starts_with(' ')) own.replace(0, is_in_block ? 2 : 4, indent);
      is_in_block |= has(own, " >= count) return;");
      replace_all(own, " >= count) return;", " < count) {");
      if (own.size() > widest_line) return;
      body.push_back(own);
    }
    if (is_in_block) body.push_back(indent + '}');
  }
  lines.insert(lines.erase(use, std::next(end)), body.begin(), body.end());
}

void inline_single_turns(Lines& lines) {
  const std::string head = "for (unsigned i = 0; i < unroll; ++i) {";
  for (auto loop = find_statement(lines, head); loop != lines.end();
       loop = find_statement(lines, head)) {
    const auto end = std::find(loop, lines.end(), std::string(indent_of(*loop), ' ') + '}');
    Lines body;
    for (const std::string& line : Lines(std::next(loop), end)) {
      if (!has(line, "32 * i")) body.push_back(line.substr(2));
    }
    lines.insert(lines.erase(loop, std::next(end)), body.begin(), body.end());
  }
  for (std::string& line : lines) {
    for (const char* vectors : {"x[unroll]", "x[i]"}) replace_all(line, vectors, "x");
    replace_all(line, "const size_t first = ", "const size_t at = ");
    replace_all(line, "(first < count)", "(at < count)");
    replace_all(line, "(first >= count)", "(at >= count)");
  }
}

void inline_addresses(Lines& lines) {
  for (std::string& line : lines) {
    std::string shorter = line;
    for (const char* function : {"input", "output"}) inline_address(shorter, function);
    if (shorter.size() <= widest_line) line = shorter;
  }
}

Lines flattened(const Lines& lines, const Words& structs) {
  Lines constants;
  Lines rest = {""};
  bool is_inside = false;
  for (std::string line : lines) {
    const bool opens = line.starts_with("struct ") && structs.contains(names_in(line)[1]);
    if (opens || (is_inside && line == "};")) {
      is_inside = opens;
      continue;
    }
    if (is_inside && line.starts_with("  ")) line.erase(0, line.starts_with("  static ") ? 9 : 2);
    for (const char* part : {"typename Op::", "Op::", "Config::", "<Op, Config>", "<Config>",
                             "<Op>", "class Op, ", "class Config, "})
      replace_all(line, part, "");
    for (const std::string& name : structs) replace_all(line, '<' + name + '>', "");
    if (line == "template <class Op>" || line == "template <class Config>") continue;
    if (line.starts_with("// The vectors that a block takes")) continue;
    if (line.starts_with("constexpr unsigned tile = "))
      line = "constexpr unsigned tile = block * unroll;  // A block's vectors of each array.";
    const bool is_constant = line.starts_with("using ") || line.starts_with("constexpr ");
    if (is_constant && (is_inside || has(line, " tile = "))) {
      constants.push_back(line);
    } else {
      rest.push_back(line);
    }
  }
  // The constants name the hints, and the tile's size names the constants.
  std::stable_partition(constants.begin(), constants.end(),
                        [](const auto& line) { return !has(line, " tile = "); });
  const auto hints = std::ranges::find(rest, "enum Hint {");
  if (hints != rest.end()) {
    const auto end = std::find(hints, rest.end(), "};") + 2;
    constants.insert(constants.begin(), hints, end);
    rest.erase(hints, end);
  }
  append(constants, rest);
  return joined(constants);
}

}  // namespace vectune
