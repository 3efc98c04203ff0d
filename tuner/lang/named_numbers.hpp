#pragma once

#include <optional>
#include <string_view>

namespace vectune {

/// The value of `pi`, `true`, `FLT_MAX`, `M_SQRT1_2` and their kin.
std::optional<double> named_number(std::string_view name);

}  // namespace vectune
