// The CUDA half of harness/stopwatch.py. Every function returns a cudaError_t.

#include <cuda_runtime.h>

namespace {

constexpr unsigned long long gate_patience_ns = 1'000'000'000;

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Holds the stream until the host has queued what follows. `open` is in host memory.
__global__ void gate(volatile unsigned* open, volatile unsigned* gave_up) {
  for (const unsigned long long start = nanoseconds(); *open == 0;) {
    if (nanoseconds() - start < gate_patience_ns) continue;
    *gave_up = 1;
    return;
  }
}

}  // namespace

extern "C" {

int allocate_flags(unsigned** flags, size_t count) {
  return cudaHostAlloc(flags, count * sizeof(unsigned), cudaHostAllocMapped);
}

int enqueue_gate(unsigned* flags, cudaStream_t stream) {
  gate<<<1, 1, 0, stream>>>(flags, flags + 1);
  return cudaGetLastError();
}

int create_event(cudaEvent_t* event) { return cudaEventCreate(event); }

int record_event(cudaEvent_t event, cudaStream_t stream) { return cudaEventRecord(event, stream); }

int read_span(cudaEvent_t start, cudaEvent_t stop, float* milliseconds) {
  if (const cudaError_t error = cudaEventSynchronize(stop)) return error;
  return cudaEventElapsedTime(milliseconds, start, stop);
}

int begin_capture(cudaStream_t stream) {
  return cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
}

// Fails unless the graph holds `launches` nodes: a launch on another stream would go untimed.
int end_capture(cudaStream_t stream, size_t launches, cudaGraphExec_t* executable) {
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  cudaError_t error = cudaStreamEndCapture(stream, &graph);
  if (error == cudaSuccess) error = cudaGraphGetNodes(graph, nullptr, &nodes);
  if (error == cudaSuccess && nodes != launches) error = cudaErrorStreamCaptureUnmatched;
  if (error == cudaSuccess) error = cudaGraphInstantiate(executable, graph, 0);
  if (graph != nullptr) cudaGraphDestroy(graph);
  cudaGetLastError();
  return error;
}

int replay_graph(cudaGraphExec_t executable, cudaStream_t stream) {
  return cudaGraphLaunch(executable, stream);
}

int destroy_graph(cudaGraphExec_t executable) { return cudaGraphExecDestroy(executable); }
}
