// The driver calls of a torch export, declared by the real cuda.h so that a wrong number or layout
// shows. Device 0 is an sm_90 and device 1 an sm_80. Each has 10 SMs that hold 3 blocks.

#include <cuda.h>

#include <cstring>
#include <string>
#include <vector>

namespace {

char contexts[2];
thread_local std::vector<CUcontext> stack;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

struct Loaded {
  CUcontext context;
  int number;
  std::string name;
  int allowed_shared_bytes = 48 * 1024;
};

}  // namespace

extern "C" {

int modules_loaded = 0;
int (*on_launch)(int device, int module, unsigned grid, unsigned block, unsigned shared_bytes,
                 size_t stream, int starts_early, const void* argument) = nullptr;

// For a user's kernel, in its place. `sizes` are the grid's, the block's, and the shared bytes.
int (*on_own_launch)(const char* name, const unsigned* sizes, size_t stream, int is_cooperative,
                     void** arguments) = nullptr;
int ptx_loaded = 0;
size_t last_copy[4] = {};  // To, from, bytes, stream.

int is_thread_as_it_was() { return stack.empty() && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL; }

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "the stand-in's error";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR               ? 9 - device
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR             ? 0
           : which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT                 ? 10
           : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR ? 228 * 1024
           : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN    ? 227 * 1024
           : which == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK     ? 1024
                                                                               : -1;
  return *value < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(contexts + device);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  stack.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext*) {
  stack.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (stack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  const bool is_cubin = std::memcmp(image, "\177ELF", 4) == 0;
  ptx_loaded += is_cubin ? 0 : 1;
  if (!is_cubin && std::strstr(static_cast<const char*>(image), ".entry") == nullptr)
    return CUDA_ERROR_INVALID_IMAGE;
  *module = reinterpret_cast<CUmodule>(new Loaded{stack.back(), modules_loaded++});
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const Loaded& loaded = *reinterpret_cast<Loaded*>(module);
  *function = reinterpret_cast<CUfunction>(new Loaded{loaded.context, loaded.number, name});
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  *value = which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? 1024
           : which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
               ? reinterpret_cast<Loaded*>(function)->allowed_shared_bytes
               : -1;
  return *value < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > 226 * 1024)
    return CUDA_ERROR_INVALID_VALUE;
  reinterpret_cast<Loaded*>(function)->allowed_shared_bytes = value;
  return CUDA_SUCCESS;
}

// Each module has one variable.
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  *address = reinterpret_cast<CUdeviceptr>(module);
  *bytes = 32;
  return std::strcmp(name, "weights") == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const size_t facts[] = {to, from, bytes, reinterpret_cast<size_t>(stream)};
  std::memcpy(last_copy, facts, sizeof facts);
  return stack.empty() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  *blocks = 3;
  return stack.empty() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void** extra) {
  const Loaded& kernel = *reinterpret_cast<Loaded*>(function);
  if (stack.empty() || stack.back() != kernel.context) return CUDA_ERROR_INVALID_CONTEXT;
  if (static_cast<int>(config->sharedMemBytes) > kernel.allowed_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  if (on_own_launch != nullptr) {
    const bool is_cooperative = config->numAttrs == 1 &&
                                config->attrs->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                                config->attrs->value.cooperative == 1;
    return static_cast<CUresult>(on_own_launch(kernel.name.c_str(), &config->gridDimX,
                                               reinterpret_cast<size_t>(config->hStream),
                                               is_cooperative, parameters));
  }
  if (extra || config->gridDimY * config->gridDimZ * config->blockDimY * config->blockDimZ != 1)
    return CUDA_ERROR_INVALID_VALUE;
  const bool starts_early =
      config->numAttrs == 1 &&
      config->attrs->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
      config->attrs->value.programmaticStreamSerializationAllowed == 1;
  return static_cast<CUresult>(
      on_launch(static_cast<int>(reinterpret_cast<char*>(kernel.context) - contexts), kernel.number,
                config->gridDimX, config->blockDimX, config->sharedMemBytes,
                reinterpret_cast<size_t>(config->hStream), starts_early, parameters[0]));
}
}
