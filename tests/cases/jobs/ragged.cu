// ITEMS > 1 has no tail.
__global__ void twice(const float* x, float* y, int n) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
  if (i < n)
    for (int k = 0; k < ITEMS; ++k) y[i + k] = 2 * x[i + k];
}
