#pragma once

#include "tuner/source/outline.hpp"

namespace vectune {

struct DeviceCode {
  CodeTokens tokens;
  Names declared;  ///< At file scope.
};

/// What is left of the outlined `tokens` without their host code.
DeviceCode without_host_code(const CodeTokens& tokens, const Outline& outline);

}  // namespace vectune
