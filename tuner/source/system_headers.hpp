#pragma once

#include "tuner/source/tokens.hpp"

namespace vectune {

/// Whether it is a well-known header of the toolkit, the C and C++ libraries or torch.
bool is_system_header(std::string_view name);

/// Whether device code can have `name`: a keyword, a built-in type, or one that `prelude` gives.
bool is_device_name(std::string_view name);
/// Likewise for `std::name`.
bool is_device_std_name(std::string_view name);

/// The lines that give code what it took from `headers`, under NVRTC and under nvcc. `names` are
/// those that it uses and does not declare, and `std_names` those that follow `std::`.
std::string prelude(const std::vector<std::string>& headers, const Names& names,
                    const Names& std_names);

}  // namespace vectune
