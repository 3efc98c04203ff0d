extern "C" __global__ void scale_rows(const float* x, float* y, int width) {
  for (int c = threadIdx.x; c < width; c += blockDim.x)
    y[blockIdx.x * width + c] = 2 * x[blockIdx.x * width + c];
}
