// y = x smoothed, where x has `radius` more elements at each end. STAGED asks whether shared memory
// beats leaving the neighbours' reuse to the L1 cache.

#include "stencil_taps.cuh"

__global__ void stencil(const float* __restrict__ x, float* __restrict__ y, long long n) {
  const int tile = blockDim.x * ITEMS;
  const long long first = static_cast<long long>(blockIdx.x) * tile;
  const int count = n - first < tile ? static_cast<int>(n - first) : tile;
  const float* window = x + first;

#if STAGED
  extern __shared__ float staged[];
  for (int i = threadIdx.x; i < count + 2 * radius; i += blockDim.x) staged[i] = window[i];
  __syncthreads();
  window = staged;
#endif

#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int i = item * blockDim.x + threadIdx.x;
    if (i < count) y[first + i] = smoothed([&](int k) { return window[radius + i + k]; });
  }
}
