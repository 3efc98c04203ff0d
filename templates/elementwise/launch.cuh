#pragma once

#include "shape.cuh"
#include "skewed.cuh"

// What a launch has to know about one kernel on one device.
struct alignas(8) Fit {
  unsigned blocks_per_wave;  // Never 0 once known.
  unsigned short shared_bytes;
  bool can_wait;
};

template <class Kernel>
cudaError_t find_fit(Kernel kernel, const Shape& shape, int device, Fit& fit) {
  int sms = 0, per_sm = 0, reserved = 0, blocks = 0;
  cudaFuncAttributes built{};
  cudaError_t error = cudaFuncGetAttributes(&built, kernel);
  const auto ask = [&](int& value, cudaDeviceAttr what) {
    if (error == cudaSuccess) error = cudaDeviceGetAttribute(&value, what, device);
  };
  ask(sms, cudaDevAttrMultiProcessorCount);
  ask(per_sm, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  ask(reserved, cudaDevAttrReservedSharedMemoryPerBlock);
  if (error != cudaSuccess) return error;

  const unsigned shared = shared_bytes(shape, per_sm, reserved);
  error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, shape.block, shared);
  // The device alone does not say: code built for an older GPU has no wait in it.
  fit = {static_cast<unsigned>(blocks * sms), static_cast<unsigned short>(shared),
         built.ptxVersion >= 90};
  return error;
}

// This and `launch` are static: each source file may be built for other architectures.
template <class Op, class Config>
static __global__ void __launch_bounds__(Config::block)
    kernel(const typename Op::Element* a, const typename Op::Element* b, typename Op::Element* c,
           size_t n) {
  Config::run(Arrays<Op>{a, b, c, n});
}

template <class Config, class Op>
static cudaError_t launch(const Arrays<Op>& v, cudaStream_t stream) {
  constexpr Shape shape = Config::shape;
  constexpr int remembered = 64;
  static std::atomic<Fit> fits[remembered];
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  Fit fit = device < remembered ? fits[device].load(std::memory_order_relaxed) : Fit{};
  if (fit.blocks_per_wave == 0) {
    if (const cudaError_t error = find_fit(kernel<Op, Config>, shape, device, fit)) return error;
    if (device < remembered) fits[device].store(fit, std::memory_order_relaxed);
  }

  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = grid_blocks(shape, v.n * sizeof(*v.c), fit.blocks_per_wave);
  config.blockDim = shape.block;
  config.dynamicSmemBytes = fit.shared_bytes;
  config.stream = stream;
  config.attrs = &overlap;
  config.numAttrs = Config::dependent != Dependent::off && fit.can_wait;
  return cudaLaunchKernelEx(&config, kernel<Op, Config>, v.a, v.b, v.c, v.n);
}

// The arrays exist and are aligned for their elements, and `c` either is an input or lies apart
// from it. With a shifted overlap the result would depend on the order of the threads.
template <class Op>
bool is_valid(const Arrays<Op>& v) {
  const size_t c = reinterpret_cast<size_t>(v.c);
  const auto suits = [&](const void* input) {
    const size_t at = reinterpret_cast<size_t>(input);
    const size_t gap = at < c ? c - at : at - c;
    return at != 0 && at % sizeof(*v.c) == 0 && (gap == 0 || gap / sizeof(*v.c) >= v.n);
  };
  return suits(v.a) && suits(v.b) && suits(v.c);
}

// The tuned kernels need arrays that start at a 32-byte sector. `Skewed` takes the rest.
template <class Op>
bool is_aligned(const Arrays<Op>& v) {
  const auto at = [](const void* array) { return reinterpret_cast<size_t>(array); };
  return (at(v.a) | at(v.b) | at(v.c)) % 32 == 0;
}

struct Skewed {
  static constexpr int block = 256, prefetch_kib = 1024;
  static constexpr Dependent dependent = Dependent::off;
  static constexpr Shape shape{block, /*tile_bytes=*/16 * block, /*staging_bytes=*/0, /*waves=*/0,
                               /*resident=*/1536};

  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {
    skewed<Op, Skewed>(v);
  }
};
