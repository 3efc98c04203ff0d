#pragma once

// A variable of the user's that the caller fills. Each copy of the code has its own, on each
// device.
class Constant {
 public:
  using Finder = cudaError_t (*)(void** address);

  cudaError_t set(std::initializer_list<Finder> copies, const void* data, size_t bytes,
                  cudaStream_t stream) {
    int device = 0;
    cudaError_t error = data == nullptr ? cudaErrorInvalidValue : current(device);
    for (const Finder find : copies) {
      void* address = nullptr;
      if (!error) error = find(&address);
      if (!error) error = cudaMemcpyAsync(address, data, bytes, cudaMemcpyDefault, stream);
    }
    if (!error) is_set_[device] = true;
    return error;
  }

  cudaError_t require_set() const {
    int device = 0;
    if (const cudaError_t error = current(device)) return error;
    return is_set_[device] ? cudaSuccess : cudaErrorInvalidSymbol;
  }

 private:
  static constexpr int most_devices = 256;

  static cudaError_t current(int& device) {
    if (const cudaError_t error = cudaGetDevice(&device)) return error;
    return device < most_devices ? cudaSuccess : cudaErrorInvalidDevice;
  }

  std::atomic<bool> is_set_[most_devices] = {};
};
