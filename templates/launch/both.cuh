#pragma once

// Follows the file that has `launch`.
template <class First, class Second, class... Arguments>
static cudaError_t launch_both(const Arguments&... arguments) {
  const cudaError_t error = launch<First>(arguments...);
  return error != cudaSuccess ? error : launch<Second>(arguments...);
}
