#pragma once

// The kernels that surround a timed launch.

// Leaves L2 full of dirty lines of `scratch`. The values vary, since zeros might be compressed.
extern "C" __global__ void overwrite_l2(uint4* scratch, unsigned count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const unsigned x = i * 0x9e3779b1u;
    scratch[i] = make_uint4(x, x * 3, x * 5, x * 7);
  }
}

// Holds the stream until the host has queued what follows, so that no sample waits for the host.
// It gives up after `patience_ns`, in case the host is itself waiting for the stream.
extern "C" __global__ void gate(const volatile unsigned* open, unsigned long long patience_ns) {
  const auto now = [] {
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  for (const unsigned long long start = now(); *open == 0 && now() - start < patience_ns;) {
  }
}
