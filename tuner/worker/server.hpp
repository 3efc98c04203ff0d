#pragma once

namespace vectune {

inline constexpr const char* worker_role = "gpu";

/// The main function of a child in `worker_role`.
int serve_gpu();

}  // namespace vectune
