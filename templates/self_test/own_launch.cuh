#pragma once

#include "quantities.cuh"

// A grid or a block, before it is known to fit a `dim3`.
struct Extent {
  long long x;
  long long y = 1;
  long long z = 1;

  bool fits(long long most_x, long long most_yz) const {
    return min(x, min(y, z)) > 0 && x <= most_x && max(y, z) <= most_yz;
  }
  dim3 narrowed() const {
    return {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  }
};

// A scalar that follows from N, before it is known to fit its type.
template <class Type>
struct Whole {
  long long value;
};

// Whether an argument can be the kernel's `Parameter`, and what it then is.
template <class Parameter, class Scalar>
bool suits(Scalar) {
  return true;
}

template <class Parameter, class Type>
bool suits(Whole<Type> whole) {
  return !std::is_integral_v<Type> || static_cast<Type>(whole.value) == whole.value;
}

template <class Parameter, class Element>
bool suits(Element* array) {
  using Pointee = std::remove_pointer_t<Parameter>;
  constexpr size_t alignment = alignof(std::conditional_t<std::is_void_v<Pointee>, char, Pointee>);
  return array != nullptr && reinterpret_cast<size_t>(array) % alignment == 0;
}

template <class Parameter, class Scalar>
Parameter passed(Scalar scalar) {
  return static_cast<Parameter>(scalar);
}

template <class Parameter, class Type>
Parameter passed(Whole<Type> whole) {
  return static_cast<Parameter>(static_cast<Type>(whole.value));
}

template <class Parameter, class Element>
Parameter passed(Element* array) {
  return static_cast<Parameter>(const_cast<void*>(static_cast<const void*>(array)));
}

// Past 48 KiB a kernel has to opt in. It asks for all there is, so that callers with different
// needs cannot undo each other's request.
template <class Kernel>
cudaError_t allow_shared(Kernel kernel, long long bytes) {
  cudaFuncAttributes built{};
  if (const cudaError_t error = cudaFuncGetAttributes(&built, kernel)) return error;
  if (bytes <= built.maxDynamicSharedSizeBytes) return cudaSuccess;
  int device = 0, most = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (!error)
    error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (error) return error;
  most -= static_cast<int>(built.sharedSizeBytes);
  if (bytes > most) return cudaErrorInvalidValue;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), Extent grid, Extent block, long long shared,
                   cudaStream_t stream, Arguments... arguments) {
  if (!grid.fits(0x7fffffff, 65535) || !block.fits(1024, 1024) || shared < 0 ||
      !(suits<Parameters>(arguments) && ...)) {
    return cudaErrorInvalidValue;
  }
  if (const cudaError_t error = shared > 0 ? allow_shared(kernel, shared) : cudaSuccess)
    return error;
  cudaLaunchConfig_t config{};
  config.gridDim = grid.narrowed();
  config.blockDim = block.narrowed();
  config.dynamicSmemBytes = static_cast<size_t>(shared);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, passed<Parameters>(arguments)...);
}
