#include "tuner/source/overrides.hpp"

#include <algorithm>

namespace vectune {
namespace {

std::string_view span_of(std::span<const CodeToken> tokens) {
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

std::optional<FixedValue> fixed_macro(const CodeToken& token,
                                      const std::vector<Names>& conditions) {
  const std::string_view name = token.part(1);
  if (token.part(0) != "define" || name.empty() || token.defines_macro_with_parameters() ||
      std::ranges::any_of(conditions, [&](const Names& tested) { return tested.contains(name); }))
    return std::nullopt;
  return FixedValue{name,
                    token.parts.size() > 2 ? span_of(std::span(token.parts).subspan(2))
                                           : name.substr(name.size()),
                    true};
}

/// `tokens` start at what may be a constant's name. One that is only `const` may be worked out as
/// the kernel runs, unless it is set to plain numbers.
std::optional<FixedValue> fixed_constant(std::span<const CodeToken> tokens, bool is_constexpr) {
  if (tokens.size() < 4 || !tokens[0].is_word() || tokens[1].text != "=") return std::nullopt;
  int depth = 0;
  for (std::size_t end = 2; end < tokens.size() && depth >= 0; ++end) {
    const std::string_view text = tokens[end].text;
    if (end > 2 && depth == 0 && is_among(text, "; , }"))
      return FixedValue{tokens[0].text, span_of(tokens.subspan(2, end - 2))};
    if (tokens[end].is_directive() || is_among(text, "{ [")) break;
    if (!is_constexpr && tokens[end].kind != CodeToken::Kind::literal &&
        !is_among(text, "( ) * + - / < << true false"))
      break;
    depth += int{text == "("} - int{text == ")"};
  }
  return std::nullopt;
}

}  // namespace

std::vector<FixedValue> fixed_values_in(const CodeTokens& tokens) {
  std::vector<FixedValue> found;
  std::vector<Names> conditions;
  std::string_view qualifier;
  bool is_enum = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const CodeToken& token = tokens[i];
    if (token.opens_conditional()) conditions.emplace_back();
    if (!conditions.empty() && (token.opens_conditional() || token.starts_next_branch()))
      conditions.back().merge(words_in({&token, 1}));
    if (!conditions.empty() && token.closes_conditional()) conditions.pop_back();
    is_enum = token.text == "enum" || (is_enum && !is_among(token.text, "; }"));
    if (is_among(token.text, "; ( ) { }")) qualifier = {};
    if (token.text == "constexpr" || (token.text == "const" && qualifier.empty()))
      qualifier = token.text;
    const auto value = token.is_directive() ? fixed_macro(token, conditions)
                       : !qualifier.empty() || is_enum
                           ? fixed_constant(std::span(tokens).subspan(i), qualifier == "constexpr")
                           : std::nullopt;
    if (value) found.push_back(*value);
  }
  return found;
}

std::string override_macro(std::string_view name) { return "VECTUNE_" + std::string(name) + "_"; }

std::string overridden_text(std::string text, const Overrides& names) {
  const auto is_mentioned = [&](const std::string& name) {
    return text.find(name) != std::string::npos;
  };
  if (std::ranges::none_of(names, is_mentioned)) return text;
  std::string edited;
  const char* kept_from = text.data();
  for (const FixedValue& fixed : fixed_values_in(tokenize_code(text, ""))) {
    if (!names.contains(fixed.name)) continue;
    edited.append(kept_from, fixed.value.data())
        .append(fixed.value.empty() ? " " : "")
        .append(override_macro(fixed.name));
    for (auto lines = std::ranges::count(fixed.value, '\n'); lines > 0; --lines) edited += " \\\n";
    kept_from = fixed.value.data() + fixed.value.size();
  }
  return edited + kept_from;
}

}  // namespace vectune
