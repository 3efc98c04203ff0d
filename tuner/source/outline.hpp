#pragma once

#include <map>

#include "tuner/source/tokens.hpp"

namespace vectune {

/// A declaration of a namespace or a class. Its places are indices in an `Outline`.
struct Declaration {
  enum class Kind { function, type, variable, macro_call, other };

  Kind kind = Kind::variable;
  std::size_t begin = 0;
  std::size_t head = 0;        ///< After any `template <...>`.
  std::size_t parameters = 0;  ///< A function's `(`, or 0.
  std::size_t body = 0;        ///< Its `{`, `=` or `;`.
  std::size_t end = 0;
  std::string scope;  ///< "outer::inner::"
  Names names;        ///< What it declares.
  std::vector<Declaration> members;
};

/// Bad input whichever compiler is to read the file.
struct MacroChainError : Error {
  explicit MacroChainError(const Error& error) : Error(error) {}
};

/// The declarations of a file, found from its brackets alone: no macro is expanded and no type is
/// known. An index counts the tokens of code, without the directives.
class Outline {
 public:
  static constexpr int max_depth = 64;
  static constexpr int max_macro_chain = 1000;
  static constexpr std::size_t max_macro_words = 5'000'000;  ///< Over all calls of `expand`.

  /// `predefined` holds `#define`s. Throws bad input if the brackets do not pair.
  Outline(const CodeTokens& tokens, const CodeTokens& predefined);

  const std::vector<Declaration>& declarations() const { return declarations_; }
  const Names& namespaces() const { return namespaces_; }

  /// Empty outside the code.
  std::string_view text(std::size_t i) const { return i < code_.size() ? code_[i]->text : ""; }
  bool is_word(std::size_t i) const { return i < code_.size() && code_[i]->is_word(); }
  /// The tokens of [begin, end), with the directives and other branches among them.
  std::span<const CodeToken> tokens(std::size_t begin, std::size_t end) const;
  /// The index after a token, or after the brackets or template arguments that it opens.
  std::size_t skip(std::size_t i) const { return skips_[i]; }

  bool is_macro(std::string_view name) const { return macros_.contains(name); }
  /// `words`, and all that any definition of the macros among them could expand to. Throws bad
  /// input beyond either limit on macros.
  Names expand(Names words) const;
  /// The expanded words of [begin, end).
  Names words(std::size_t begin, std::size_t end) const {
    return expand(words_in(tokens(begin, end)));
  }

 private:
  struct MacroUses {
    const CodeToken* definition = nullptr;
    Names words;
    bool takes_arguments = false;
    bool is_whole = false;  ///< It ends as a declaration or a scope's first line does.
  };

  void add_macro(const CodeToken& definition);
  void pair_brackets();
  void pair_angle_brackets();
  void read_scope(std::size_t begin, std::size_t end, const std::string& scope, int depth,
                  std::vector<Declaration>& found);
  Declaration read_declaration(std::size_t begin, std::size_t limit) const;
  std::size_t macro_call_end(std::size_t begin) const;
  bool opens_parameters(std::size_t i) const;
  Names names_of(const Declaration& declaration) const;

  std::vector<const CodeToken*> code_;
  std::vector<std::size_t> closers_;
  std::vector<std::size_t> skips_;
  std::map<std::string_view, MacroUses> macros_;
  std::vector<Declaration> declarations_;
  Names namespaces_;
  mutable std::size_t macro_words_ = 0;
};

}  // namespace vectune
