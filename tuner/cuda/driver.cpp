#include "tuner/cuda/driver.hpp"

#include <fmt/format.h>

#include "tuner/cuda/gpu.hpp"
#include "tuner/cuda/library.hpp"

namespace vectune {

void* driver_symbol(const char* symbol) {
  static const Library driver({"libcuda.so.1"});
  if (!driver.is_open()) {
    throw Error(
        ErrorKind::no_gpu,
        fmt::format("no NVIDIA driver ({}). Install one, or in a container pass the GPU in. "
                    "query and export work without it",
                    driver.failure()));
  }
  if (void* address = driver.find<void>(symbol)) return address;
  throw Error(
      ErrorKind::no_gpu,
      fmt::format("the NVIDIA driver lacks {}: update it to one for CUDA 12.4 or later", symbol));
}

void check_result(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* meaning = nullptr;
  reinterpret_cast<decltype(&cuGetErrorString)>(driver_symbol("cuGetErrorString"))(result,
                                                                                   &meaning);
  using Cause = CudaError::Cause;
  const bool refused = result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                       result == CUDA_ERROR_INVALID_VALUE ||
                       result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  const Cause cause = result == CUDA_ERROR_OUT_OF_MEMORY ? Cause::out_of_memory
                      : refused                          ? Cause::refused
                                                         : Cause::other;
  throw CudaError(
      cause, fmt::format("{}: {} (CUDA error {})", call,
                         meaning != nullptr ? meaning : "unknown error", static_cast<int>(result)));
}

}  // namespace vectune
