#include "tuner/source/host_code.hpp"

#include <algorithm>

#include "tuner/source/system_headers.hpp"

// Most declarations say which side they are for. Types and constants do not. One of those stays if
// device code names it. It also stays if it surely compiles, because a job may name it.

namespace vectune {
namespace {

using Kind = Declaration::Kind;

constexpr std::string_view device_marks =
    "__global__ __device__ __constant__ __shared__ __managed__";

bool has_any(const Names& words, std::string_view list) {
  return std::ranges::any_of(words, [&](std::string_view word) { return is_among(word, list); });
}

class Sorter {
 public:
  Sorter(const CodeTokens& tokens, const Outline& outline)
      : tokens_(tokens),
        outline_(outline),
        is_dropped_(tokens.size()),
        kept_names_(outline.namespaces()),
        live_names_(kept_names_) {}

  DeviceCode sort() {
    std::vector<const Declaration*> undecided;
    for (const Declaration& declaration : outline_.declarations()) {
      drop_host_members(declaration);
      if (is_for_device(declaration)) {
        keep(declaration);
      } else if (is_for_host(declaration)) {
        drop(declaration);
      } else {
        undecided.push_back(&declaration);
        live_names_.insert(declaration.names.begin(), declaration.names.end());
      }
    }
    // Backwards, since a declaration names earlier ones.
    for (std::size_t before = 0; before != undecided.size();) {
      before = undecided.size();
      for (std::size_t i = before; i-- > 0;) {
        if (!is_needed(*undecided[i])) continue;
        keep(*undecided[i]);
        undecided[i] = nullptr;
      }
      std::erase(undecided, nullptr);
    }
    live_names_ = kept_names_;
    for (const Declaration* declaration : undecided) {
      surely_compiles(*declaration) ? keep(*declaration) : drop(*declaration);
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (!is_dropped_[i]) result_.tokens.push_back(tokens_[i]);
    }
    return std::move(result_);
  }

 private:
  std::span<const CodeToken> tokens_of(const Declaration& declaration) const {
    return outline_.tokens(declaration.begin, declaration.end);
  }

  CodeTokens remains_of(const Declaration& declaration) const {
    CodeTokens remains;
    for (const CodeToken& token : tokens_of(declaration)) {
      if (!is_dropped_[&token - tokens_.data()]) remains.push_back(token);
    }
    return remains;
  }

  void keep(const Declaration& declaration) {
    used_.merge(outline_.expand(words_in(remains_of(declaration))));
    kept_names_.insert(declaration.names.begin(), declaration.names.end());
    live_names_.insert(declaration.names.begin(), declaration.names.end());
    if (declaration.scope.empty() && outline_.text(declaration.body - 2) != "::") {
      result_.declared.insert(declaration.names.begin(), declaration.names.end());
    }
  }

  void drop(const Declaration& declaration) {
    dropped_names_.insert(declaration.names.begin(), declaration.names.end());
    blank(declaration);
  }

  void blank(const Declaration& declaration) {
    for (const CodeToken& token : tokens_of(declaration)) {
      is_dropped_[&token - tokens_.data()] = !token.is_directive() || token.part(0) == "pragma";
    }
  }

  void drop_host_members(const Declaration& type) {
    for (const Declaration& member : type.members) {
      drop_host_members(member);
      if (member.kind == Kind::function && !is_for_device(member) && is_for_host(member))
        blank(member);
    }
  }

  // The body does not count: a host function may hold a device lambda.
  bool is_for_device(const Declaration& declaration) const {
    return has_any(outline_.words(declaration.begin, declaration.body), device_marks);
  }

  bool is_for_host(const Declaration& declaration) const {
    const Names head = outline_.words(declaration.begin, declaration.body);
    switch (declaration.kind) {
      case Kind::function:
        if (!has_any(head, "constexpr consteval") &&
            !is_among(outline_.text(declaration.body + 1), "default delete"))
          return true;
        break;
      case Kind::variable:
        if (!has_any(head, "const constexpr")) return true;
        break;
      case Kind::macro_call:
        // One with no words of its own closes a namespace.
        return head.size() > 1 && !has_any(head,
                                           "struct class union enum typedef using namespace "
                                           "constexpr static_assert _Pragma");
      default:
        break;
    }
    return needs_host(declaration);
  }

  /// Such a declaration goes even if device code has a word, perhaps a local's, that is its name.
  bool needs_host(const Declaration& declaration) const {
    const CodeTokens code = remains_of(declaration);
    const bool is_variable = declaration.kind == Kind::variable;
    for (std::size_t i = 0; i + 2 < code.size(); ++i) {
      const std::string_view word = code[i].text;
      const std::string_view next = code[i + 1].text;
      if (i > 0 && is_among(code[i - 1].text, ":: . ->")) continue;
      if (word == "std" && next == "::" && !is_device_std_name(code[i + 2].text)) return true;
      if (live_names_.contains(word) || declaration.names.contains(word)) continue;
      if (next == "::" && is_among(word, "torch at c10 thrust pybind11")) return true;
      if (is_variable && (is_gone(word) || is_among(word, "string vector map set"))) return true;
    }
    return false;
  }

  bool is_gone(std::string_view name) const {
    return dropped_names_.contains(name) && !live_names_.contains(name);
  }

  bool is_needed(const Declaration& declaration) const {
    if (declaration.kind == Kind::macro_call) return true;
    // A "using namespace" stays if it is for the toolkit's or the file's own.
    if (outline_.text(declaration.head + 1) == "namespace") {
      const std::size_t name = declaration.head + 2;
      return is_among(outline_.text(name), "cooperative_groups nvcuda cuda cub cg") ||
             kept_names_.contains(outline_.text(name));
    }
    // An operator is used without being named.
    return (declaration.kind == Kind::function && declaration.names.empty()) ||
           std::ranges::any_of(declaration.names,
                               [&](auto name) { return used_.contains(name); }) ||
           std::ranges::any_of(declaration.members,
                               [&](auto& member) { return is_for_device(member); });
  }

  bool surely_compiles(const Declaration& declaration) const {
    if (outline_.text(declaration.head + 1) == "namespace") return false;
    const CodeTokens code = remains_of(declaration);
    // An assertion may be about a config's macros, which are not known here.
    if (outline_.text(declaration.head) == "static_assert") {
      return std::ranges::none_of(outline_.expand(words_in(code)),
                                  [&](auto word) { return is_gone(word); });
    }
    Names own = declaration.names;
    Names used;
    bool in_value = false;
    for (std::size_t i = 0; i + 1 < code.size(); ++i) {
      const std::string_view before = i > 0 ? code[i - 1].text : "";
      if (is_among(before, "= [ return ; class typename int"))
        in_value = is_among(before, "= [ return");
      if (!code[i].is_word() || is_among(before, ". -> ::") || own.contains(code[i].text)) continue;
      const bool follows_type = i > 0 && (code[i - 1].is_word() || is_among(before, "* & > ,"));
      const bool is_declared =
          !in_value && follows_type && is_among(code[i + 1].text, "= ; , [ ( ) { : >");
      (is_declared ? own : used).insert(code[i].text);
    }
    return std::ranges::all_of(outline_.expand(used), [&](std::string_view word) {
      return is_device_name(word) || kept_names_.contains(word) || outline_.is_macro(word);
    });
  }

  const CodeTokens& tokens_;
  const Outline& outline_;
  std::vector<bool> is_dropped_;
  Names used_;
  Names kept_names_;
  Names live_names_;  ///< Those kept or undecided.
  Names dropped_names_;
  DeviceCode result_;
};

/// The functions and methods that some declaration may mark: a definition need not repeat the mark.
Names perhaps_for_device(const Outline& outline, const std::vector<Declaration>& declarations) {
  // A library's macro, such as CUTLASS_DEVICE, may be a mark.
  const auto may_mark = [](std::string_view word) {
    return word.starts_with('_') || is_among(word, "constexpr consteval auto") ||
           (word.size() > 1 &&
            std::ranges::none_of(word, [](char c) { return 'a' <= c && c <= 'z'; }));
  };
  Names names;
  for (const Declaration& each : declarations) {
    names.merge(perhaps_for_device(outline, each.members));
    if (each.kind == Kind::function && !each.names.empty() &&
        std::ranges::any_of(outline.words(each.head, each.parameters), may_mark))
      names.insert(each.names.begin(), each.names.end());
  }
  return names;
}

}  // namespace

DeviceCode without_host_code(const CodeTokens& tokens, const Outline& outline) {
  return Sorter(tokens, outline).sort();
}

CodeTokens without_plain_host_functions(const CodeTokens& tokens, const Outline& outline) {
  const Names marked = perhaps_for_device(outline, outline.declarations());
  std::vector<bool> is_dropped(tokens.size());
  for (const Declaration& each : outline.declarations()) {
    // An operator or a specialization has no name to tell by.
    if (each.kind != Kind::function || each.names.empty() || marked.contains(*each.names.begin()))
      continue;
    for (const CodeToken& token : outline.tokens(each.begin, each.end))
      is_dropped[&token - tokens.data()] = !token.is_directive();
  }
  CodeTokens kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_dropped[i]) kept.push_back(tokens[i]);
  }
  return kept;
}

}  // namespace vectune
