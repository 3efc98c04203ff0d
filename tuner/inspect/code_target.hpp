#pragma once

#include <string>
#include <string_view>

namespace vectune {

/// What code is compiled for: sm_90, sm_90a or sm_100f.
struct CodeTarget {
  int arch = 0;
  std::string suffix;  ///< "a" for this architecture alone, "f" for its family, or none.

  std::string name(std::string_view prefix = "sm_") const {
    return std::string(prefix) + std::to_string(arch) + suffix;
  }

  bool operator==(const CodeTarget&) const = default;
};

}  // namespace vectune
