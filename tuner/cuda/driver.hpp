#pragma once

// For this folder only: the rest of the program sees no CUDA header.

#include <cuda.h>

namespace vectune {

/// Opens the driver on first use. Throws `no_gpu` if it or the symbol is missing.
void* driver_symbol(const char* symbol);

/// Throws a `CudaError` unless `result` is success.
void check_result(CUresult result, const char* call);

}  // namespace vectune

// Calls the driver and checks the result. cuda.h renames calls to their newest version, which older
// drivers lack. So `name` is the symbol that every CUDA 12 driver exports, looked up unexpanded.
#define CUDA_CALL(name, ...)                                                               \
  do {                                                                                     \
    static auto* const entry_ = reinterpret_cast<decltype(&(name))>(driver_symbol(#name)); \
    check_result(entry_(__VA_ARGS__), #name);                                              \
  } while (false)
