#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// It works on `operands`, whose names its arguments have.
OpPtr own_op(const OwnKernel& own, const std::vector<Operand>& operands,
             const Templates& templates);

}  // namespace vectune
