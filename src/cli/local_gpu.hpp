#pragma once

#include <optional>

#include "tuner/core/gpu.hpp"

namespace vectune {

/// The model of GPU 0, or nothing if there is no usable GPU.
std::optional<GpuModel> local_gpu();

}  // namespace vectune
