// The CUDA runtime's calls. A wave is two blocks, so that small arrays make a grid stride.

#include <cstring>

#include "tests/emulated/emulator.hpp"

constexpr int most_shared_bytes = 227 << 10;

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int) {
  switch (attr) {
    case cudaDevAttrMultiProcessorCount:
      *value = 2;
      return cudaSuccess;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      *value = 228 << 10;
      return cudaSuccess;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = most_shared_bytes;
      return cudaSuccess;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      *value = 1 << 10;
      return cudaSuccess;
    default:
      emulator::fail("the emulator lacks device attribute %d", attr);
  }
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void*) {
  *attr = {};
  attr->ptxVersion = emulator::ptx_version;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int value) {
  if (value > most_shared_bytes) return cudaErrorInvalidValue;
  emulator::allowed_shared_bytes = value;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                   size_t, unsigned) {
  *blocks = 1;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* start, int value, size_t count, cudaStream_t) {
  using namespace emulator;
  const auto address = reinterpret_cast<std::uint64_t>(start);
  std::memset(checked(Space::global, address, count, 1, Access::write), value, count);
  return cudaSuccess;
}
