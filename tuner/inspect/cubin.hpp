#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/inspect/code_target.hpp"

namespace vectune {

/// What a cubin records of a kernel. Reading it takes no tool.
struct Resources {
  std::string symbol;
  std::string machine_code;
  int registers = 0;
  int local_bytes = 0;   ///< A thread's stack: spills, and arrays that are not in registers.
  int shared_bytes = 0;  ///< Static.
  int max_block = 0;     ///< From `__launch_bounds__`, or 0.
};

struct Cubin {
  CodeTarget target;
  std::string debug_flag;  ///< The flag that turned optimisation off, if one did.
  bool has_trigonometry = false;
  std::vector<Resources> kernels;
};

bool is_cubin(std::string_view bytes);
/// Throws bad input if it is damaged.
Cubin read_cubin(std::string_view bytes);

}  // namespace vectune
