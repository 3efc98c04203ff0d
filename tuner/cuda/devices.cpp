#include <fmt/format.h>

#include <array>

#include "tuner/cuda/driver.hpp"
#include "tuner/cuda/gpu.hpp"

namespace vectune {
namespace {

DeviceDetails describe_device(int index) {
  CUdevice handle = 0;
  CUDA_CALL(cuDeviceGet, &handle, index);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    CUDA_CALL(cuDeviceGetAttribute, &value, which, handle);
    return value;
  };
  std::array<char, 256> name{};
  CUDA_CALL(cuDeviceGetName, name.data(), static_cast<int>(name.size()) - 1, handle);
  std::array<char, 32> bus_id{};
  CUDA_CALL(cuDeviceGetPCIBusId, bus_id.data(), static_cast<int>(bus_id.size()) - 1, handle);
  std::size_t memory_bytes = 0;
  CUDA_CALL(cuDeviceTotalMem_v2, &memory_bytes, handle);
  int version = 0;
  CUDA_CALL(cuDriverGetVersion, &version);

  DeviceDetails details;
  details.device = {
      .model = {.name = name.data(),
                .arch = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                .bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)},
      .memory_bytes = memory_bytes,
      .l2_bytes = static_cast<std::uint64_t>(attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
      .sm_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
      .memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000,
      .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10)};
  // An integrated GPU gives a clock of its own as the memory's.
  if (attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0) details.device.memory_clock_mhz = 0;
  details.cuda_version = version / 1000 * 100 + version % 1000 / 10;
  details.shared_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  details.shared_reserved_per_block =
      attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  details.pci_bus_id = bus_id.data();
  return details;
}

Error no_usable_gpu(std::string_view cause) {
  return {ErrorKind::no_gpu,
          fmt::format("no usable GPU ({}). Check nvidia-smi and CUDA_VISIBLE_DEVICES", cause)};
}

}  // namespace

std::vector<DeviceDetails> list_devices() {
  std::vector<DeviceDetails> devices;
  try {
    CUDA_CALL(cuInit, 0);
    int count = 0;
    CUDA_CALL(cuDeviceGetCount, &count);
    devices.reserve(count);
    for (int index = 0; index < count; ++index) devices.push_back(describe_device(index));
  } catch (const CudaError& error) {
    throw no_usable_gpu(error.what());
  }
  if (devices.empty()) throw no_usable_gpu("the driver lists none");
  return devices;
}

}  // namespace vectune
