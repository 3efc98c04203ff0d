// Kernels that only read, only write or do nothing. They flush L2, measure the ceiling, and are the
// neighbours in the `fed` state. Sizes are multiples of 16 bytes, and `unroll` is 1, 2 or 4.

#include <cuda_runtime.h>

namespace {

__device__ unsigned sink;

template <int Unroll>
__global__ void read_both(const uint4* a, const uint4* b, size_t vectors) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * Unroll + threadIdx.x;
  uint4 x[Unroll] = {}, y[Unroll] = {};
#pragma unroll
  for (int k = 0; k < Unroll; ++k) {
    if (const size_t i = first + k * blockDim.x; i < vectors) {
      x[k] = a[i];
      y[k] = b[i];
    }
  }
  unsigned mix = 0;
#pragma unroll
  for (int k = 0; k < Unroll; ++k) {
    mix ^= x[k].x ^ x[k].y ^ x[k].z ^ x[k].w ^ y[k].x ^ y[k].y ^ y[k].z ^ y[k].w;
  }
  // Almost never true, but the compiler must keep the loads to find out.
  if (mix == 0x9e3779b9) sink = mix;
}

// Reads one array front to back, two vectors a thread.
__global__ void consume(const uint4* c, size_t vectors) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * 2 + threadIdx.x;
  const size_t second = first + blockDim.x;
  const uint4 x = first < vectors ? c[first] : uint4{};
  const uint4 y = second < vectors ? c[second] : uint4{};
  const unsigned mix = x.x ^ x.y ^ x.z ^ x.w ^ y.x ^ y.y ^ y.z ^ y.w;
  if (mix == 0x9e3779b9) sink = mix;
}

// Without the top bit of its exponent, a number is finite as f16, bf16 and f32 alike.
__device__ unsigned finite_bits(unsigned bits) { return bits & 0xbfffbfff; }

template <int Unroll>
__global__ void write_all(uint4* c, size_t vectors) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * Unroll + threadIdx.x;
#pragma unroll
  for (int k = 0; k < Unroll; ++k) {
    const size_t i = first + k * blockDim.x;
    // Constant data could be written faster than real sums.
    const unsigned noise = static_cast<unsigned>(i) * 0x9e3779b9;
    if (i < vectors) {
      c[i] = {finite_bits(noise), finite_bits(noise * 0x85ebca6b), finite_bits(noise * 0xc2b2ae35),
              finite_bits(noise * 0x27d4eb2f)};
    }
  }
}

__global__ void nothing() {}

unsigned grid_for(size_t bytes, size_t block, size_t unroll) {
  return static_cast<unsigned>((bytes / 16 + block * unroll - 1) / (block * unroll));
}

}  // namespace

extern "C" {

int read_pass(const uint4* a, const uint4* b, size_t bytes, size_t block, size_t unroll,
              cudaStream_t stream) {
  const auto kernel = unroll == 1 ? read_both<1> : unroll == 2 ? read_both<2> : read_both<4>;
  kernel<<<grid_for(bytes, block, unroll), block, 0, stream>>>(a, b, bytes / 16);
  return cudaGetLastError();
}

int write_pass(uint4* c, size_t bytes, size_t block, size_t unroll, cudaStream_t stream) {
  const auto kernel = unroll == 1 ? write_all<1> : unroll == 2 ? write_all<2> : write_all<4>;
  kernel<<<grid_for(bytes, block, unroll), block, 0, stream>>>(c, bytes / 16);
  return cudaGetLastError();
}

int consume_pass(const uint4* c, size_t bytes, cudaStream_t stream) {
  consume<<<grid_for(bytes, 256, 2), 256, 0, stream>>>(c, bytes / 16);
  return cudaGetLastError();
}

int empty_pass(cudaStream_t stream) {
  nothing<<<1, 32, 0, stream>>>();
  return cudaGetLastError();
}
}
