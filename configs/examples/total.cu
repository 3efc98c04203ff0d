// The sum of an array, in two launches of one kernel: many blocks leave a sum each, and then one
// block adds those up. Unlike atomics, this gives the same bits on every run.

template <class T, int Threads>
__global__ void block_sums(const T* __restrict__ x, double* __restrict__ sums, size_t n) {
  const size_t stride = static_cast<size_t>(gridDim.x) * Threads;
  double sum = 0;
#pragma unroll 4
  for (size_t i = blockIdx.x * Threads + threadIdx.x; i < n; i += stride) sum += x[i];

  __shared__ double staged[Threads];
  staged[threadIdx.x] = sum;
  for (unsigned half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) staged[threadIdx.x] += staged[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = staged[0];
}
