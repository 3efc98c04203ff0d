#pragma once

// A GPU model that this file was tuned on.
struct Model {
  const char* name;
  int arch;
  int sm_count;
  int bus_bits;

  // Drivers differ on whether HBM's unused channels count, so its bus is compared in whole stacks.
  static int nominal(int bits) { return bits > 1024 ? (bits + 1023) / 1024 * 1024 : bits; }

  bool is(const cudaDeviceProp& device) const {
    int same = 0;
    while (name[same] != 0 && name[same] == device.name[same]) ++same;
    return name[same] == device.name[same] && arch == 10 * device.major + device.minor &&
           sm_count == device.multiProcessorCount &&
           nominal(bus_bits) == nominal(device.memoryBusWidth);
  }
};

// For each device, 0 until it has been asked what it is.
using KnownModels = std::atomic<int>[64];

// The current device's place in `models`, from 1, or -1 if it is none of them.
template <int Count>
static cudaError_t find_model(const Model (&models)[Count], KnownModels& known, int& model) {
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  model = device < 64 ? known[device].load(std::memory_order_relaxed) : -1;
  if (model != 0) return cudaSuccess;
  cudaDeviceProp properties;
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, device)) return error;
  model = -1;
  for (int i = 0; i < Count; ++i) {
    if (models[i].is(properties)) model = i + 1;
  }
  known[device].store(model, std::memory_order_relaxed);
  return cudaSuccess;
}
