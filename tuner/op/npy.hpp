#pragma once

// NumPy's .npy files.

#include <filesystem>

#include "tuner/core/problem.hpp"

namespace vectune {

/// What the bytes of a file hold.
struct Npy {
  Dtype dtype = Dtype::f32;
  bool is_big_endian = false;
  std::uint64_t elements = 0;
  std::string_view data;  ///< In those bytes.
};

/// Throws bad input for all but a whole file of plain numbers in row-major order.
Npy parse_npy(std::string_view bytes);

/// Little-endian. Throws bad input if that changes a value, unless it rounds a float to a float.
std::string elements_as(const Npy& npy, Dtype dtype);

/// A file as it was when its job was read.
struct DataFile {
  static constexpr std::uint64_t most_bytes = std::uint64_t{2} << 30;

  std::string path;  ///< Empty if there is none.
  std::string fingerprint;
  Dtype dtype = Dtype::f32;
  std::uint64_t elements = 0;

  explicit operator bool() const { return !path.empty(); }
};

/// Both throw bad input that names the file. The second also does if the file has changed.
DataFile open_data(const std::filesystem::path& path);
std::string load_data(const DataFile& file, Dtype dtype);

}  // namespace vectune
