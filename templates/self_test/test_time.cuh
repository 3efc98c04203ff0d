#pragma once

#include "test_case.cuh"
#include "timing.cuh"

// Times a call cold or warm. A cold sample is one call after L2 has been overwritten, and a warm
// one is a graph of calls back to back.

inline double bytes_moved(const Arrays& arrays) {
  long long bytes = 0;
  for (const Array& array : arrays)
    bytes += array.elements * array.format.bytes * (array.read + array.written);
  return static_cast<double>(bytes);
}

struct Timer {
  cudaStream_t stream = nullptr;
  cudaEvent_t start = nullptr, stop = nullptr;
  uint4* scratch = nullptr;
  unsigned scratch_count = 0;
  unsigned* open = nullptr;  // The gate's flag, which both the host and the device see.

  explicit Timer(const cudaDeviceProp& device)
      : scratch_count(static_cast<unsigned>(2 * device.l2CacheSize / sizeof(uint4))) {
    require(cudaStreamCreate(&stream), "making a stream");
    require(cudaEventCreate(&start), "making an event");
    require(cudaEventCreate(&stop), "making an event");
    require(cudaMalloc(&scratch, scratch_count * sizeof(uint4)), "allocating");
    require(cudaMallocHost(&open, sizeof *open), "allocating");
  }

  cudaGraphExec_t capture(const Test& test, const Arrays& arrays, int calls) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing a graph");
    for (int i = 0; i < calls; ++i) require(test.tested.call(arrays, stream), test.name);
    require(cudaStreamEndCapture(stream, &graph), "capturing a graph");
    require(cudaGraphInstantiate(&ready, graph, 0), "capturing a graph");
    cudaGraphDestroy(graph);
    return ready;
  }

  // Microseconds for each call, in ascending order.
  std::vector<double> samples(const Test& test, const Arrays& arrays) const {
    constexpr int unused = 10, used = 101;
    const int calls =
        test.warm ? static_cast<int>(std::clamp(0x1p30 / bytes_moved(arrays), 2.0, 64.0)) : 1;
    const cudaGraphExec_t graph = test.warm ? capture(test, arrays, calls) : nullptr;
    std::vector<double> times;
    for (int sample = -unused; sample < used; ++sample) {
      // An array that is updated would drift towards infinity.
      for (const Array& array : arrays) {
        if (array.read && array.written)
          fill_array<<<sweep_blocks, sweep_threads, 0, stream>>>(array);
      }
      // The first sample loads kernels, which waits for the stream and so must find the gate open.
      *static_cast<volatile unsigned*>(open) = sample == -unused;
      gate<<<1, 1, 0, stream>>>(open, 10'000'000);
      if (graph) {
        require(test.tested.call(arrays, stream), test.name);
      } else {
        overwrite_l2<<<sweep_blocks, sweep_threads, 0, stream>>>(scratch, scratch_count);
      }
      require(cudaEventRecord(start, stream), "timing");
      require(graph ? cudaGraphLaunch(graph, stream) : test.tested.call(arrays, stream), test.name);
      require(cudaEventRecord(stop, stream), "timing");
      *static_cast<volatile unsigned*>(open) = 1;
      require(cudaEventSynchronize(stop), test.name);
      float ms = 0;
      require(cudaEventElapsedTime(&ms, start, stop), "timing");
      if (sample >= 0) times.push_back(1000.0 * ms / calls);
    }
    if (graph) cudaGraphExecDestroy(graph);
    std::sort(times.begin(), times.end());
    return times;
  }
};
