#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/inspect/code_target.hpp"

namespace vectune {

/// One source file's device code for one target, inside a built file.
struct Image {
  bool is_ptx = false;
  CodeTarget target;
  std::string_view stored;
  enum class Packing { none, lz4, zstd } packing = Packing::none;
  std::size_t unpacked_size = 0;

  /// The cubin or the PTX. Compressed code takes the system's liblz4 or libzstd.
  std::string content() const;
};

/// The images of each source file in an object, an archive, a library or a program.
std::vector<std::vector<Image>> fatbins_in(std::string_view file);

}  // namespace vectune
