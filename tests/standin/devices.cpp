// The driver calls about cards and their memory. Device memory is host memory.

#include <cuda.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "tests/standin/script.hpp"

using standin::script;

namespace {

CUdevice current = 0;
std::map<void*, std::size_t> allocations;

std::size_t free_bytes() {
  std::size_t left = script().gpus.at(current).memory_bytes - script().taken_bytes;
  for (const auto& [address, bytes] : allocations) left -= std::min(left, bytes);
  return left;
}

template <class To, class From>
CUresult answer(To* out, From value) {
  *out = static_cast<To>(value);
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned) { return script().gpus.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return answer(version, script().cuda_version); }
CUresult cuDeviceGetCount(int* count) { return answer(count, script().gpus.size()); }
CUresult cuDeviceGet(CUdevice* device, int index) { return answer(device, index); }

CUresult cuGetErrorString(CUresult error, const char** text) {
  return answer(text, error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected"
                                                    : "scripted failure");
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", script().gpus.at(device).name.c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* id, int size, CUdevice device) {
  std::snprintf(id, size, "0000:%02x:00.0", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(0x11 * i);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return answer(bytes, script().gpus.at(device).memory_bytes);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  const standin::Card& card = script().gpus.at(device);
  const std::map<CUdevice_attribute, int> known = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card.arch / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card.arch % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card.sm_count},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, card.bus_bits},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, card.integrated ? 1 : 0},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 4 << 20},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, standin::top_clock_mhz * 1000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'000'000},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024}};
  return known.contains(which) ? answer(value, known.at(which)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  current = device;
  standin::log_call("context " + std::to_string(getpid()));
  return answer(context, nullptr);
}

CUresult cuCtxGetDevice(CUdevice* device) { return answer(device, current); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  *free = free_bytes();
  return cuDeviceTotalMem_v2(total, current);
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  if (bytes > free_bytes() && !script().gpus.at(current).spills) return CUDA_ERROR_OUT_OF_MEMORY;
  void* memory = std::malloc(bytes);
  allocations[memory] = bytes;
  return answer(address, reinterpret_cast<CUdeviceptr>(memory));
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  void* memory = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  allocations.erase(memory);
  return cuMemFreeHost(memory);
}

// NOLINTBEGIN(performance-no-int-to-ptr)
CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream) {
  if (script().logs_arguments)
    standin::log_call("zero " + std::to_string(address) + ' ' + std::to_string(bytes));
  std::memset(reinterpret_cast<void*>(address), value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr address, const void* from, size_t bytes, CUstream) {
  std::memcpy(reinterpret_cast<void*>(address), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr address, size_t bytes) {
  std::memcpy(to, reinterpret_cast<void*>(address), bytes);
  return CUDA_SUCCESS;
}
// NOLINTEND(performance-no-int-to-ptr)

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
  return answer(address, std::malloc(bytes));
}

CUresult cuMemFreeHost(void* address) {
  std::free(address);
  return CUDA_SUCCESS;
}
}
