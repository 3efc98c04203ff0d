#pragma once

#include <filesystem>

#include "tuner/op/op.hpp"

namespace vectune {

/// A kernel in a user's .cu file, with no job file to describe it.
struct KernelRequest {
  std::filesystem::path file;
  std::optional<std::string> kernel;  ///< Else the file's only one.
  std::string flags;
  std::optional<std::filesystem::path> cache_folder;
  int block = 256;
  std::optional<std::string> grid;
};

struct UserKernel {
  OpPtr op;  ///< Its plans are for the expression's problems.
  std::optional<Dtype> declared_dtype;
  /// The configs to try, in groups. One that does too much work would overrun the arrays, so a
  /// later one does more than an earlier, and is not for a kernel that an earlier group has served.
  std::vector<std::vector<Config>> launches;
};

/// The kernel on the arrays of `expression`. Its parameters are matched by name, or else by order.
/// Throws bad input if they cannot be.
UserKernel user_kernel(const KernelRequest& request, const Op& expression, Dtype dtype);

}  // namespace vectune
