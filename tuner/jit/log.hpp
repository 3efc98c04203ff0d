#pragma once

#include <string>

#include "tuner/source/compile_unit.hpp"

namespace vectune {

/// One line on why `unit` did not compile. It names the user's file and line wherever NVRTC's log
/// does, even if the error itself is in a header of the toolkit.
std::string first_error(const std::string& log, const CompileUnit& unit);

}  // namespace vectune
