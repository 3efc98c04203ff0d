#pragma once

#include <map>

#include "tuner/source/compiler_flags.hpp"
#include "tuner/source/overrides.hpp"

namespace vectune {

/// What nvcc finds in the folder that it runs in. No path of the user's reaches its command line,
/// which it hands to a shell, and an edit during a run changes nothing.
struct SourceTree {
  std::map<std::string, std::string> files;  ///< The texts, by their paths.
  std::map<std::string, std::string> links;  ///< To folders.
  std::vector<std::string> options;
  std::string includes;         ///< The lines that read the source.
  std::set<std::string> names;  ///< Of the user's files, in messages.
  std::string fingerprint;      ///< The same wherever the files lie.
};

/// Only links, to the files where they are.
SourceTree live_tree(const std::filesystem::path& main, const CompilerFlags& flags);

/// The user's file that a path in such a tree leads to. Empty for any other.
std::filesystem::path users_file(const SourceTree& live, const std::string& path);

/// Copies of the files. `hidden` are macros that the system's headers must not see: a parameter may
/// be called `size` or `T`.
SourceTree copied_tree(const std::filesystem::path& main,
                       const std::vector<std::filesystem::path>& files, const CompilerFlags& flags,
                       const Overrides& overrides, const Overrides& hidden);

/// `#define` lines, which replace any earlier ones.
std::string definitions_of(const std::vector<Macro>& macros);

}  // namespace vectune
