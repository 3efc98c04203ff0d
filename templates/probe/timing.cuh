#pragma once

// The kernels that surround a timed launch.

// Leaves L2 full of dirty lines of `scratch`. The values vary, since zeros might be compressed.
extern "C" __global__ void overwrite_l2(uint4* scratch, unsigned count) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const unsigned x = i * 0x9e3779b1u;
    scratch[i] = make_uint4(x, x * 3, x * 5, x * 7);
  }
}

// Reads each vector once. The sink is never written, but the compiler cannot know that.
__device__ __forceinline__ void read_vectors(const uint4* from, size_t count, unsigned* sink) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  unsigned seen = 0;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) {
    const uint4 x = from[i];
    seen ^= x.x ^ x.y ^ x.z ^ x.w;
  }
  if (sink != nullptr) *sink = seen;
}

// Leaves L2 full of clean lines of `scratch`.
extern "C" __global__ void read_l2(const uint4* scratch, size_t count, unsigned* sink) {
  read_vectors(scratch, count, sink);
}

// An ordinary producer: a vector a thread, front to back, of random bits that are kept or set.
extern "C" __global__ void write_input(ulonglong2* to, size_t count, unsigned long long keep,
                                       unsigned long long set) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned long long x = (i + 1) * 0x9e3779b97f4a7c15ull;
  if (i < count) to[i] = {((x ^ x >> 29) & keep) | set, ((x ^ x << 23 ^ x >> 41) & keep) | set};
}

// The producer of data that must stay as it is: both pointers are the same.
extern "C" __global__ void rewrite_input(uint4* to, size_t count, const uint4* from) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}

// An ordinary consumer.
extern "C" __global__ void read_output(const uint4* from, size_t count, unsigned* sink) {
  read_vectors(from, count, sink);
}

__device__ __forceinline__ void spin(unsigned cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Spans of many lengths show the timer's step.
extern "C" __global__ void delay(unsigned cycles) { spin(cycles); }

// Holds the stream until the host has queued what follows, so that no sample waits for the host.
// It gives up after `patience_ns`, in case the host is itself waiting for the stream.
// A random `dither` then starts the sample at any phase of a coarse timer, so that the mean is
// right.
extern "C" __global__ void gate(const volatile unsigned* open, unsigned long long patience_ns,
                                unsigned dither = 0) {
  const auto now = [] {
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  for (const unsigned long long start = now(); *open == 0 && now() - start < patience_ns;) {
  }
  spin(dither);
}
