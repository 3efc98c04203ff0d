#pragma once

#include <list>

#include "tuner/source/compiler_flags.hpp"
#include "tuner/source/overrides.hpp"
#include "tuner/source/source_files.hpp"
#include "tuner/source/tokens.hpp"

namespace vectune {

/// A file with its own headers written out. Of the conditionals only `#if 0` is decided, since
/// the others may depend on a config's macros.
struct ExpandedFile {
  static constexpr std::size_t max_bytes = max_source_bytes;
  static constexpr std::size_t max_files = 1000;
  static constexpr std::size_t max_depth = 64;

  CodeTokens tokens;                        ///< With no `#include`.
  std::vector<std::string> system_headers;  ///< The other headers, in order.
  std::vector<std::filesystem::path> files;
  std::list<std::string> texts;  ///< What the tokens point into.
};

ExpandedFile expand_includes(const std::filesystem::path& file, const CompilerFlags& flags,
                             const Overrides& overrides);

}  // namespace vectune
