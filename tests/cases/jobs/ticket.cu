// The last block to take a ticket adds up. That takes a counter that starts at zero.
__global__ void total_of(const float* x, const float* bias, volatile float* partial,
                         unsigned* tickets, float* total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += gridDim.x * 32) sum += x[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x != 0) return;
  partial[blockIdx.x] = sum;
  __threadfence();
  if (atomicAdd(tickets, 1) != gridDim.x - 1) return;
  __threadfence();
  double all = bias != nullptr ? *bias : 0;
  for (unsigned i = 0; i < gridDim.x; ++i) all += partial[i];
  *total = all;
}
