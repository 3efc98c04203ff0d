#pragma once

#include <filesystem>
#include <map>

#include "tuner/space/rules.hpp"

namespace vectune {

/// The files of templates/, by name.
class Templates {
 public:
  /// Those compiled into the program.
  Templates();
  /// The same, but a file of the same name in `folder` takes the place of each.
  explicit Templates(const std::filesystem::path& folder);

  const std::string& text(const std::string& name) const { return files_.at(name); }

  /// The named files and all that they include, as one text with each file once.
  std::string amalgamate(const std::vector<std::string>& names) const;

  /// The space that a TOML file states, without its facts.
  SpaceDefinition space_definition(const std::string& name) const;

 private:
  std::map<std::string, std::string> files_;
};

/// Identifies source code whatever its comments and layout.
std::string code_fingerprint(std::string_view source);

}  // namespace vectune
