#pragma once

#include "own_device.cuh"

// A grid or a block, before it is known to fit a `dim3`.
struct Extent {
  Number x;
  Number y = 1;
  Number z = 1;

  bool fits(long long most_x, long long most_yz) const {
    return x.is_within(1, most_x) && y.is_within(1, most_yz) && z.is_within(1, most_yz);
  }
  dim3 narrowed() const {
    return {static_cast<unsigned>(x.value), static_cast<unsigned>(y.value),
            static_cast<unsigned>(z.value)};
  }
};

// A scalar that follows from the axes, before it is known to fit its type.
template <class Type>
struct Whole {
  Number number;
};

// Whether an argument can be the kernel's `Parameter`, and what it then is.
template <class Parameter, class Scalar>
bool suits(Scalar) {
  return true;
}

template <class Parameter, class Type>
bool suits(Whole<Type> whole) {
  using Held = std::conditional_t<std::is_integral_v<Type>, Type, long long>;
  const auto [value, exists] = whole.number;
  return exists && static_cast<long long>(static_cast<Held>(value)) == value &&
         (std::is_signed_v<Held> || value >= 0);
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
  using Source = std::conditional_t<std::is_integral_v<Type>, long long, double>;
  return static_cast<Parameter>(static_cast<Type>(static_cast<Source>(whole.number.value)));
}

template <class Parameter, class Element>
Parameter passed(Element* array) {
  return static_cast<Parameter>(const_cast<void*>(static_cast<const void*>(array)));
}

// Loads the kernel. Past 48 KiB it has to opt in, and asks for all there is, so that callers with
// different needs cannot undo each other's request.
template <class Kernel>
cudaError_t prepare(Kernel kernel, long long shared_bytes) {
  if (kernel == nullptr) {
    const cudaError_t error = cudaGetLastError();
    return error ? error : cudaErrorInvalidDeviceFunction;
  }
  if (shared_bytes == 0) return cudaSuccess;
  cudaFuncAttributes built{};
  if (const cudaError_t error = cudaFuncGetAttributes(&built, kernel)) return error;
  if (shared_bytes <= built.maxDynamicSharedSizeBytes) return cudaSuccess;
  Number offered;
  if (const cudaError_t error = ask(cudaDevAttrMaxSharedMemoryPerBlockOptin, offered)) return error;
  const int most = static_cast<int>(offered.value) - static_cast<int>(built.sharedSizeBytes);
  if (shared_bytes > most) return cudaErrorInvalidValue;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
}

// A part of a call: what stands against it, and how to start it in a stream.
template <class Start>
struct Step {
  cudaError_t objection;
  Start start;
};

template <bool Cooperative = false, class... Parameters, class... Arguments>
auto launch(void (*kernel)(Parameters...), Extent grid, Extent block, Number shared,
            Arguments... arguments) {
  const auto start = [=](cudaStream_t stream) {
    cudaLaunchAttribute together{};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = grid.narrowed();
    config.blockDim = block.narrowed();
    config.dynamicSmemBytes = static_cast<size_t>(shared.value);
    config.stream = stream;
    config.attrs = &together;
    config.numAttrs = Cooperative ? 1 : 0;
    return cudaLaunchKernelEx(&config, kernel, passed<Parameters>(arguments)...);
  };
  const bool is_valid = grid.fits(0x7fffffff, 65535) && block.fits(1024, 1024) &&
                        shared.is_within(0, 0x7fffffff) && (suits<Parameters>(arguments) && ...);
  return Step<decltype(start)>{is_valid ? prepare(kernel, shared.value) : cudaErrorInvalidValue,
                               start};
}

// Starts the steps in order, or none of them if something stands against one.
template <class... Steps>
cudaError_t enqueue(cudaStream_t stream, const Steps&... steps) {
  cudaError_t error = cudaSuccess;
  ((error = error ? error : steps.objection), ...);
  ((error = error ? error : steps.start(stream)), ...);
  return error;
}
