#pragma once

// Which of a built file's code the driver would load.

#include <filesystem>

#include "tuner/inspect/kernel_code.hpp"

namespace vectune {

struct CodeQuery {
  std::optional<std::string> kernel;
  CodeTarget target;       ///< Only code that its architecture runs. 0 for any.
  int preferred_arch = 0;  ///< With any, code that this runs, if there is some. Else the newest.
};

/// The kernels in PTX, a cubin, an object, a library or a program. Throws bad input rather than
/// return none.
std::vector<KernelCode> code_in(const std::filesystem::path& file, const CodeQuery& query);

}  // namespace vectune
