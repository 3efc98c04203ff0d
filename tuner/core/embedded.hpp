#pragma once

#include <string_view>

namespace vectune {

/// A file compiled into the program by cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace vectune
