#pragma once

#include "tuner/source/outline.hpp"

namespace vectune {

struct DeviceCode {
  CodeTokens tokens;
  Names declared;  ///< At file scope.
};

/// What is left of the outlined `tokens` without their host code.
DeviceCode without_host_code(const CodeTokens& tokens, const Outline& outline);

/// The same without only the functions that no device code can depend on. Unlike the above, it
/// leaves in whatever it is unsure of.
CodeTokens without_plain_host_functions(const CodeTokens& tokens, const Outline& outline);

}  // namespace vectune
