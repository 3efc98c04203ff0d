#pragma once

#include <string>
#include <vector>

#include "tuner/source/compile_unit.hpp"

namespace vectune {

/// Something in a kernel's code that costs speed.
struct Finding {
  std::string kind;  ///< For JSON: "debug_build", "narrow_access", ...
  std::string what;
  std::string fix;
};

struct KernelCode;

/// The worst comes first.
std::vector<Finding> findings_of(const KernelCode& kernel);

/// Compiles the unit for `arch`, and reads its first kernel. The worst comes first.
std::vector<Finding> findings_in(const CompileUnit& unit, int arch);

}  // namespace vectune
