#pragma once

// A user's kernel that computes an expression, with no job file to describe it.

#include <filesystem>

#include "tuner/op/op.hpp"

namespace vectune {

struct GuestRequest {
  std::filesystem::path file;
  std::optional<std::string> kernel;  ///< Else the file's only one.
  std::string flags;
  int block = 256;
  std::optional<std::string> grid;
};

/// The kernel on the arrays of `expression`. Its parameters are matched by name, or else by order.
/// Throws bad input if they cannot be.
Op guest_op(const GuestRequest& request, const Op& expression, Dtype dtype);

/// The launches to try, in groups. One that does too much work would overrun the arrays, so a
/// later one does more than an earlier, and is not for a kernel that an earlier group has served.
std::vector<std::vector<Config>> guest_launches(const Op& guest);

}  // namespace vectune
