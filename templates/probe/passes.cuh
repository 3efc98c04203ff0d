#pragma once

// The baselines of `bench`: kernels that do nothing, only read, and only write.

struct Span {
  uint4* start;
  unsigned long long vectors;
};

template <int Count>
struct Spans {
  Span of[Count];
};

__global__ void empty_pass() {}

template <int Unroll>
__device__ inline unsigned long long vector_index(int k) {
  return (static_cast<unsigned long long>(blockIdx.x) * Unroll + k) * blockDim.x + threadIdx.x;
}

template <int Count, int Unroll>
__global__ void read_pass(const Spans<Count> spans) {
  uint4 loaded[Count * Unroll] = {};
#pragma unroll
  for (int k = 0; k < Count * Unroll; ++k) {
    const Span span = spans.of[k % Count];
    const unsigned long long i = vector_index<Unroll>(k / Count);
    if (i < span.vectors) loaded[k] = span.start[i];
  }
  unsigned mixed = 0;
#pragma unroll
  for (const uint4 vector : loaded) mixed ^= vector.x ^ vector.y ^ vector.z ^ vector.w;
  // Never true, since the grid has one row. The compiler cannot know, and so keeps the loads.
  if ((mixed | 1) == blockIdx.y) spans.of[0].start->x = mixed;
}

// The values vary, since zeros might be compressed.
template <int Count, int Unroll>
__global__ void write_pass(const Spans<Count> spans) {
#pragma unroll
  for (int k = 0; k < Count * Unroll; ++k) {
    const Span span = spans.of[k % Count];
    const unsigned long long i = vector_index<Unroll>(k / Count);
    const unsigned x = static_cast<unsigned>(i) * 0x9e3779b1u;
    if (i < span.vectors) span.start[i] = make_uint4(x, x * 3, x * 5, x * 7);
  }
}
