__global__ void add_bias(const float* x, const float* bias, float* y, int rows, int cols) {
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    y[blockIdx.x * cols + c] = x[blockIdx.x * cols + c] + bias[c];
}
