#include "tuner/source/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace vectune {
namespace {

using Kind = Declaration::Kind;

constexpr std::string_view attributes =
    "__attribute__ __declspec __align__ __builtin_align__ alignas __launch_bounds__ __maxnreg__ "
    "__cluster_dims__ __block_size__ decltype noexcept requires _Pragma";
constexpr std::string_view class_keys = "struct class union enum";

int nesting(const CodeToken* token) {
  return int{is_among(token->text, "( [ {")} - int{is_among(token->text, ") ] }")};
}

/// The code of all branches of the conditionals. But where several branches each open or close a
/// bracket, as with two first lines for one loop, only the first of them counts.
std::vector<const CodeToken*> code_of(const CodeTokens& tokens) {
  struct Branch {
    std::size_t start;
    int depth;
    bool follows_uneven = false;
  };
  std::vector<Branch> open;
  std::vector<const CodeToken*> code;
  int depth = 0;
  for (const CodeToken& token : tokens) {
    if (!token.is_directive()) {
      code.push_back(&token);
      depth += nesting(&token);
    } else if (token.opens_conditional()) {
      open.push_back({code.size(), depth});
    } else if (token.starts_next_branch() || token.closes_conditional()) {
      const Branch ended = open.back();
      const bool is_uneven = depth != ended.depth;
      if (is_uneven && ended.follows_uneven) {
        code.resize(ended.start);
        depth = ended.depth;
      }
      open.back() = {code.size(), depth, ended.follows_uneven || is_uneven};
      if (token.closes_conditional()) open.pop_back();
    }
  }
  return code;
}

}  // namespace

Outline::Outline(const CodeTokens& tokens, const CodeTokens& predefined) : code_(code_of(tokens)) {
  for (const CodeTokens* list : {&predefined, &tokens}) {
    for (const CodeToken& token : *list) {
      if (token.part(0) == "define" && token.parts.size() > 1) add_macro(token);
    }
  }
  pair_brackets();
  pair_angle_brackets();
  read_scope(0, code_.size(), "", 0, declarations_);
}

std::span<const CodeToken> Outline::tokens(std::size_t begin, std::size_t end) const {
  if (begin >= end) return {};
  return {code_[begin], code_[end - 1] + 1};
}

Names Outline::expand(Names words) const {
  std::vector<std::string_view> pending(words.begin(), words.end());
  for (int links = 1; !pending.empty(); ++links) {
    for (const std::string_view name : std::exchange(pending, {})) {
      const auto found = macros_.find(name);
      if (found == macros_.end()) continue;
      const MacroUses& macro = found->second;
      if (links > max_macro_chain) {
        throw MacroChainError(error_at(
            *macro.definition,
            fmt::format("{} is in a chain of macros that is over the limit of {}. Shorten it",
                        quote(name), max_macro_chain)));
      }
      macro_words_ += macro.words.size();
      if (macro_words_ > max_macro_words) {
        throw error_at(*macro.definition,
                       fmt::format("with {}, the macros expand to over the limit of {} words",
                                   quote(name), max_macro_words));
      }
      for (const std::string_view word : macro.words) {
        if (words.insert(word).second) pending.push_back(word);
      }
    }
  }
  return words;
}

void Outline::add_macro(const CodeToken& definition) {
  MacroUses& macro = macros_[definition.part(1)];
  macro.definition = &definition;
  const std::span<const CodeToken> rest = std::span(definition.parts).subspan(2);
  Names words = words_in(rest);
  if (definition.defines_macro_with_parameters()) {
    macro.takes_arguments = true;
    for (std::size_t i = 1; i < rest.size() && rest[i].text != ")"; ++i) words.erase(rest[i].text);
  }
  macro.words.merge(words);
  macro.is_whole |= is_among(definition.parts.back().text, "; { }");
}

void Outline::pair_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < code_.size(); ++i) {
    closers_.push_back(i);
    if (nesting(code_[i]) > 0) open.push_back(i);
    if (nesting(code_[i]) >= 0) continue;
    if (open.empty()) throw error_at(*code_[i], fmt::format("this '{}' closes nothing", text(i)));
    const CodeToken& opener = *code_[open.back()];
    if (!is_among(fmt::format("{}{}", opener.text, text(i)), "() [] {}")) {
      throw error_at(*code_[i], fmt::format("this '{}' does not close the '{}' of line {}", text(i),
                                            opener.text, opener.line));
    }
    closers_[open.back()] = i;
    open.pop_back();
  }
  if (!open.empty()) {
    throw error_at(*code_[open.back()],
                   fmt::format("this '{}' is never closed", text(open.back())));
  }
}

/// A `<` after a word pairs with a `>` of the same statement, inside the same brackets.
void Outline::pair_angle_brackets() {
  for (std::size_t i = 0; i < code_.size(); ++i) skips_.push_back(closers_[i] + 1);
  std::vector<std::vector<std::size_t>> open(1);
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (nesting(code_[i]) > 0) open.emplace_back();
    if (nesting(code_[i]) < 0) open.pop_back();
    if (text(i) == ";") open.back().clear();
    if (text(i) == "<" && is_word(i - 1)) open.back().push_back(i);
    if (text(i) != ">" || open.back().empty()) continue;
    skips_[open.back().back()] = i + 1;
    open.back().pop_back();
  }
}

void Outline::read_scope(std::size_t begin, std::size_t end, const std::string& scope, int depth,
                         std::vector<Declaration>& found) {
  if (depth > max_depth) {
    throw error_at(*code_[begin], fmt::format("scopes nest over the limit of {} deep", max_depth));
  }
  for (std::size_t i = begin; i < end;) {
    std::size_t brace = i + (text(i) == "inline" ? 1 : 0);
    std::string inner = scope;
    if (text(brace) == "namespace") {
      for (++brace; is_word(brace) || text(brace) == "::"; ++brace) {
        if (is_word(brace)) inner += fmt::format("{}::", text(brace));
      }
    } else {
      brace = text(i) == "extern" && text(i + 1).starts_with('"') ? i + 2 : i;
    }

    if (brace > i && text(brace) == "{") {
      namespaces_.merge(words_in(tokens(i, brace)));
      read_scope(brace + 1, closers_[brace], inner, depth + 1, found);
      i = skip(brace);
    } else if (is_among(text(i), "public private protected ; :")) {
      ++i;
    } else {
      Declaration& next = found.emplace_back(read_declaration(i, end));
      next.scope = scope;
      next.names = names_of(next);
      if (next.kind == Kind::type && text(next.body) == "{") {
        read_scope(next.body + 1, closers_[next.body], scope, depth + 1, next.members);
      }
      i = next.end;
    }
  }
}

/// The end of a macro that stands for whole declarations, or 0 if there is none at `begin`.
std::size_t Outline::macro_call_end(std::size_t begin) const {
  const auto macro = macros_.find(text(begin));
  if (macro == macros_.end()) return 0;
  const bool is_called = macro->second.takes_arguments && text(begin + 1) == "(";
  const std::size_t end = is_called ? skip(begin + 1) : begin + 1;
  return text(end) == ";" ? end + 1 : macro->second.is_whole ? end : 0;
}

bool Outline::opens_parameters(std::size_t i) const {
  const auto macro = macros_.find(text(i - 1));
  return text(i) == "(" && !is_among(text(i - 1), attributes) &&
         !is_among(text(i - 2), class_keys) &&
         (macro == macros_.end() || !macro->second.takes_arguments || text(skip(i)) == "{") &&
         !is_among(text(i + 1), "* & -") && code_[i + 1]->kind != CodeToken::Kind::literal &&
         !(text(i - 1) == ")" && is_among(text(i - 3), "* &"));
}

Declaration Outline::read_declaration(std::size_t begin, std::size_t limit) const {
  Declaration found = {.begin = begin, .head = begin};
  if (const std::size_t end = macro_call_end(begin); end != 0) {
    return {.kind = Kind::macro_call, .begin = begin, .head = begin, .body = end, .end = end};
  }
  while (text(found.head) == "template" && text(found.head + 1) == "<")
    found.head = skip(found.head + 1);
  if (is_among(text(found.head), "using namespace static_assert concept")) found.kind = Kind::other;

  bool in_initializers = false;  // A constructor's, whose braces are not its body.
  std::size_t i = found.head;
  for (; i < limit && !is_among(text(i), "; ="); i = skip(i)) {
    if (text(i) == "{" && !(in_initializers && (is_word(i - 1) || text(i - 1) == ">"))) break;
    if (found.kind == Kind::other) continue;
    if (found.kind == Kind::function) {
      in_initializers |= text(i) == ":";
    } else if (text(i) == "typedef" || is_among(text(i), class_keys)) {
      found.kind = Kind::type;
    } else if (text(i) == "operator") {
      while (i + 1 < limit && text(i) != "(") ++i;
      found.kind = Kind::function;
    } else if (text(found.head) != "typedef" && opens_parameters(i)) {
      found.kind = Kind::function;
      found.parameters = i;
    }
  }
  found.body = i;
  if (found.kind == Kind::function && text(i) == "{") {
    found.end = skip(i);
    return found;
  }
  while (i < limit && text(i) != ";") i = closers_[i] + 1;
  found.end = std::min(i + 1, limit);
  return found;
}

Names Outline::names_of(const Declaration& declaration) const {
  if (declaration.kind == Kind::macro_call) return {};
  if (declaration.kind == Kind::function) {
    if (!is_word(declaration.parameters - 1)) return {};
    return {text(declaration.parameters - 1)};
  }
  if (text(declaration.head) == "static_assert" || text(declaration.head + 1) == "namespace")
    return {};
  Names names;
  bool in_value = false;  // Or among base classes.
  bool is_enum = false;
  for (std::size_t i = declaration.head; i < declaration.end; i = skip(i)) {
    is_enum |= text(i) == "enum";
    if (is_among(text(i), "= : , {")) in_value = is_among(text(i), "= :");
    if (in_value) continue;
    if (is_word(i) && !is_among(text(i), attributes) && !is_among(text(i), class_keys) &&
        (is_among(text(i + 1), "= ; , [ ( { : final __attribute__") ||
         is_among(text(i - 1), class_keys))) {
      names.insert(text(i));
    } else if (text(i) == "(" && text(i + 1) == "*") {
      names.erase(text(i - 1));
      names.insert(text(i + 2));
    } else if (text(i) == "{" && is_enum) {
      for (std::size_t j = i + 1; j < closers_[i]; ++j) {
        if (is_among(text(j - 1), "{ ,")) names.insert(text(j));
      }
    }
  }
  return names;
}

}  // namespace vectune
