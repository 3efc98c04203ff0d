// The CUDA calls that device.py needs.

#include <cuda_runtime.h>

namespace {

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Lets a dependent kernel start long before anything is written.
__global__ void copy_late(char* to, const char* from, size_t bytes, size_t delay_us) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  for (const auto start = nanoseconds(); nanoseconds() - start < 1000 * delay_us;) {
  }
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x) {
    to[i] = from[i];
  }
}

// The tests' streams do not wait for the default one, nor it for them.
template <class Work>
cudaError_t between_waits(Work work) {
  if (const cudaError_t error = cudaDeviceSynchronize()) return error;
  if (const cudaError_t error = work()) return error;
  return cudaDeviceSynchronize();
}

}  // namespace

extern "C" {

const char* error_name(cudaError_t error) { return cudaGetErrorName(error); }

cudaError_t allocate(void** memory, size_t bytes) { return cudaMalloc(memory, bytes); }

cudaError_t release(void* memory) { return cudaFree(memory); }

cudaError_t copy(void* to, const void* from, size_t bytes) {
  return between_waits([&] { return cudaMemcpy(to, from, bytes, cudaMemcpyDefault); });
}

cudaError_t fill(void* to, int byte, size_t bytes) {
  return between_waits([&] { return cudaMemset(to, byte, bytes); });
}

cudaError_t create_stream(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
}

cudaError_t produce(char* to, const char* from, size_t bytes, size_t delay_us,
                    cudaStream_t stream) {
  void* arguments[] = {&to, &from, &bytes, &delay_us};
  return cudaLaunchKernel(copy_late, 64, 256, arguments, 0, stream);
}

cudaError_t begin_capture(cudaStream_t stream) {
  return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

cudaError_t end_capture(cudaGraphExec_t* executable, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  if (const cudaError_t error = cudaStreamEndCapture(stream, &graph)) return error;
  if (const cudaError_t error = cudaGraphInstantiate(executable, graph, 0)) return error;
  return cudaGraphDestroy(graph);
}

cudaError_t replay(cudaGraphExec_t executable, cudaStream_t stream) {
  return cudaGraphLaunch(executable, stream);
}

}  // extern "C"
