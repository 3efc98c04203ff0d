#pragma once

// What the text of a kernel and of its launch shows. It is only good for guesses.

#include <map>

#include "tuner/source/user_source.hpp"

namespace vectune {

/// Tokens with no directives or casts. "threadIdx.x" and "+=" are one each.
using Phrase = std::vector<std::string>;

Phrase phrase_of(std::span<const CodeToken> tokens);
inline Phrase phrase_between(const Phrase& code, std::size_t begin, std::size_t end) {
  return {code.begin() + static_cast<std::ptrdiff_t>(begin),
          code.begin() + static_cast<std::ptrdiff_t>(end)};
}
/// From `begin` to the first of `stops` outside brackets, or to a bracket that it did not open.
Phrase phrase_until(const Phrase& code, std::size_t begin, std::string_view stops = ", ;");
/// The comma-separated items from `begin` to such a bracket, or to `stop`.
std::vector<Phrase> items_from(const Phrase& code, std::size_t begin, std::string_view stop = ";");
/// Empty outside the code.
std::string token_at(const Phrase& code, std::size_t index);

/// Whether one of the name's words, as in `blockSize` or `BLOCK_SIZE`, is among those listed.
bool has_word(const std::string& name, std::string_view lowercase_words);

using Definitions = std::map<std::string, Phrase>;

struct KernelText {
  /// `kernel<template_arguments><<<shape>>>(arguments)`
  struct Launch {
    std::string line;
    std::vector<Phrase> template_arguments;
    std::vector<Phrase> shape;
    std::vector<Phrase> arguments;
    Definitions variables;  ///< The last value that each had before it.
  };

  std::vector<Phrase> template_parameters;
  Phrase body;
  Definitions locals;             ///< The first value of each.
  Definitions constants;          ///< With the macros.
  std::set<std::string> reached;  ///< The words of its body, and of all that it names.
  Launch launch;                  ///< The file's first, if it has one.
};

KernelText read_kernel_text(const UserSource& source, const CompilerFlags& flags,
                            const std::string& name);

}  // namespace vectune
