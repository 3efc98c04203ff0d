#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/own/copies.hpp"

namespace vectune {

/// A function that an export offers.
struct Offered {
  std::string result;
  std::string name;
  std::string parameters;
  std::string call;  ///< Of a function in the namespace `launches`.
};

/// The code of a header that picks a config, and launches it.
struct LaunchCode {
  std::string text;  ///< The namespace `launches`. It stands beside those of the copies.
  std::vector<Offered> offered;
};

/// For `own.call`. It asks `copies` for each kernel and constant that it needs.
LaunchCode launch_code(const OwnKernel& own, const std::vector<Function>& functions,
                       Copies& copies);

}  // namespace vectune
