#pragma once

#include <span>
#include <string_view>

namespace vectune {

/// A file compiled into the program by cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

/// Those of templates/.
std::span<const EmbeddedFile> template_files();

}  // namespace vectune
