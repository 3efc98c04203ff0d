#pragma once

// What the stand-in reads from a cubin.

#include <map>
#include <optional>
#include <string>

namespace standin {

struct Image {
  std::map<std::string, int> kernels;            ///< With how many parameters each has.
  std::map<std::string, std::string> variables;  ///< With memory of each one's size.
};

/// Nothing if it is no ELF file.
std::optional<Image> read_image(const char* bytes);

}  // namespace standin
