#pragma once

#include "entry.cuh"
#include "shape.cuh"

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
