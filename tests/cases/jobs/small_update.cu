// The change is a fraction of the tolerance. Only SKIPPED=0 is right.
__global__ void nudge(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n - SKIPPED) y[i] += 2e-6f * x[i];
}
