#include "tuner/cuda/gpu.hpp"

#include <fmt/format.h>

#include "tuner/cuda/driver.hpp"

namespace vectune {
namespace {

/// Releasing fails once a kernel has killed the context, and then there is nothing left to release.
template <class Raw>
Handle owning(Raw raw, const char* release_symbol) {
  auto* release = reinterpret_cast<CUresult (*)(Raw)>(driver_symbol(release_symbol));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives device addresses as integers.
  return {reinterpret_cast<void*>(raw), [raw, release](void*) { release(raw); }};
}

CUevent event_of(const Handle& event) { return static_cast<CUevent>(event.get()); }

}  // namespace

Gpu::Gpu(int index) {
  const std::vector<DeviceDetails> devices = list_devices();
  if (index >= std::ssize(devices)) {
    throw Error(ErrorKind::no_gpu,
                fmt::format("there is no GPU {}: `vectune devices` lists those there are", index));
  }
  details_ = devices[index];
  try {
    CUdevice device = 0;
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CUDA_CALL(cuDeviceGet, &device, index);
    CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device);
    CUDA_CALL(cuCtxSetCurrent, context);
    CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    stream_ = stream;
    int integrated = 0;
    CUDA_CALL(cuDeviceGetAttribute, &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device);
    is_integrated_ = integrated != 0;
  } catch (const CudaError& error) {
    throw Error(ErrorKind::no_gpu,
                fmt::format("cannot use GPU {} ({}). See what holds it in nvidia-smi", index,
                            error.what()));
  }
}

std::size_t Gpu::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  CUDA_CALL(cuMemGetInfo_v2, &free, &total);
  return free;
}

Handle Gpu::allocate(std::size_t bytes) const {
  // Under WSL2 the driver does not refuse: it hands out host memory, and PCIe would be timed. An
  // integrated GPU has no other memory, and its free bytes leave out what the system can reclaim.
  if (!is_integrated_ && bytes > free_bytes()) check_result(CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc");
  CUdeviceptr address = 0;
  CUDA_CALL(cuMemAlloc_v2, &address, bytes);
  return owning(address, "cuMemFree_v2");
}

Handle Gpu::allocate_mapped(std::size_t bytes) const {
  void* address = nullptr;
  CUDA_CALL(cuMemHostAlloc, &address, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  return owning(address, "cuMemFreeHost");
}

void Gpu::zero(void* memory, std::size_t bytes) const {
  CUDA_CALL(cuMemsetD8Async, reinterpret_cast<CUdeviceptr>(memory), 0, bytes,
            static_cast<CUstream>(stream_));
}

void Gpu::copy(void* to, const void* from, std::size_t bytes) const {
  CUDA_CALL(cuMemcpyDtoDAsync_v2, reinterpret_cast<CUdeviceptr>(to),
            reinterpret_cast<CUdeviceptr>(from), bytes, static_cast<CUstream>(stream_));
}

void Gpu::write(void* memory, const void* from, std::size_t bytes) const {
  CUDA_CALL(cuMemcpyHtoDAsync_v2, reinterpret_cast<CUdeviceptr>(memory), from, bytes,
            static_cast<CUstream>(stream_));
  synchronize();
}

void Gpu::read(void* to, const void* memory, std::size_t bytes) const {
  synchronize();
  CUDA_CALL(cuMemcpyDtoH_v2, to, reinterpret_cast<CUdeviceptr>(memory), bytes);
}

void* Gpu::load_module(const std::string& cubin) const {
  CUmodule module = nullptr;
  CUDA_CALL(cuModuleLoadData, &module, cubin.data());
  return module;
}

Kernel Gpu::find_kernel(void* module, const std::string& name) const {
  CUfunction function = nullptr;
  CUDA_CALL(cuModuleGetFunction, &function, static_cast<CUmodule>(module), name.c_str());
  return {function};
}

DeviceVariable Gpu::find_variable(void* module, const std::string& name) const {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  CUDA_CALL(cuModuleGetGlobal_v2, &address, &bytes, static_cast<CUmodule>(module), name.c_str());
  return {reinterpret_cast<void*>(address), bytes};  // NOLINT(performance-no-int-to-ptr)
}

void Gpu::allow_shared(Kernel kernel, unsigned dynamic_bytes) const {
  constexpr auto attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  auto* function = static_cast<CUfunction>(kernel.function);
  const auto wanted = static_cast<int>(dynamic_bytes);
  int allowed = 0;
  CUDA_CALL(cuFuncGetAttribute, &allowed, attribute, function);
  if (wanted > allowed) CUDA_CALL(cuFuncSetAttribute, function, attribute, wanted);
}

int Gpu::blocks_per_sm(Kernel kernel, unsigned block, unsigned shared_bytes) const {
  int blocks = 0;
  CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks,
            static_cast<CUfunction>(kernel.function), static_cast<int>(block), shared_bytes);
  return blocks;
}

void Gpu::launch_with(const Launch& how, void** arguments) const {
  CUlaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (how.dependent) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attributes[count++].value.programmaticStreamSerializationAllowed = 1;
  }
  if (how.cooperative) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attributes[count++].value.cooperative = 1;
  }
  const CUlaunchConfig config{
      how.grid.x,  how.grid.y,  how.grid.z,       how.block.x,
      how.block.y, how.block.z, how.shared_bytes, static_cast<CUstream>(stream_),
      attributes,  count};
  CUDA_CALL(cuLaunchKernelEx, &config, static_cast<CUfunction>(how.kernel.function), arguments,
            nullptr);
}

Handle Gpu::capture(const std::function<void()>& enqueue) const {
  auto* stream = static_cast<CUstream>(stream_);
  CUDA_CALL(cuStreamBeginCapture_v2, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  enqueue();
  CUgraph graph = nullptr;
  CUDA_CALL(cuStreamEndCapture, stream, &graph);
  const Handle recording = owning(graph, "cuGraphDestroy");
  CUgraphExec executable = nullptr;
  CUDA_CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
  Handle ready = owning(executable, "cuGraphExecDestroy");
  CUDA_CALL(cuGraphUpload, executable, stream);
  return ready;
}

void Gpu::replay(const Handle& graph) const {
  CUDA_CALL(cuGraphLaunch, static_cast<CUgraphExec>(graph.get()), static_cast<CUstream>(stream_));
}

Handle Gpu::create_event() const {
  CUevent event = nullptr;
  CUDA_CALL(cuEventCreate, &event, CU_EVENT_DEFAULT);
  return owning(event, "cuEventDestroy_v2");
}

void Gpu::record(const Handle& event) const {
  CUDA_CALL(cuEventRecord, event_of(event), static_cast<CUstream>(stream_));
}

double Gpu::elapsed_us(const Handle& start, const Handle& stop) const {
  float milliseconds = 0;
  CUDA_CALL(cuEventElapsedTime, &milliseconds, event_of(start), event_of(stop));
  return 1000.0 * milliseconds;
}

void Gpu::synchronize() const { CUDA_CALL(cuStreamSynchronize, static_cast<CUstream>(stream_)); }

}  // namespace vectune
