#pragma once

// Kernels that come as machine code. What fails gives null, and leaves its error pending.

#if CUDART_VERSION < 12080
#error "This export holds machine code, which the runtime can load from CUDA 12.8 on"
#endif

// In place of what a kernel's pointer points to.
template <int Bytes>
struct alignas(Bytes) Aligned {};

struct Image {
  int arch;  // 0 for PTX, which comes last.
  const char* code;
  cudaLibrary_t library = nullptr;  // It serves every device of that architecture.
};

template <size_t Count>
cudaLibrary_t library_for_device(Image (&images)[Count]) {
  int device = 0, major = 0, minor = 0;
  if (cudaGetDevice(&device) ||
      cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) ||
      cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device)) {
    return nullptr;
  }
  Image* image = images;
  while (image->arch != 0 && image->arch != 10 * major + minor) ++image;
  static std::mutex loading;
  const std::lock_guard<std::mutex> lock(loading);
  if (image->library == nullptr)
    cudaLibraryLoadData(&image->library, image->code, nullptr, nullptr, 0, nullptr, nullptr, 0);
  return image->library;
}

// The runtime takes a library's kernel wherever it takes a pointer to a `__global__` function.
template <class Signature>
Signature* find_kernel(cudaLibrary_t library, const char* name) {
  cudaKernel_t kernel = nullptr;
  if (library == nullptr || cudaLibraryGetKernel(&kernel, library, name)) return nullptr;
  return reinterpret_cast<Signature*>(kernel);
}

inline cudaError_t find_variable(void** address, cudaLibrary_t library, const char* name) {
  size_t bytes = 0;
  return library == nullptr ? cudaGetLastError()
                            : cudaLibraryGetGlobal(address, &bytes, library, name);
}
