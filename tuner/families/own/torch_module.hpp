#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// It holds each config's machine code, and tables for templates/torch/own_runtime.py.
std::string own_torch_module(const OwnKernel& own, const std::vector<Function>& functions,
                             const std::string& name, const Warn& warn);

}  // namespace vectune
