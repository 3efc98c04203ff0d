// y = alpha * x + y. This is a whole program: vectune takes the kernel and leaves the host code.

#include <cstdio>
#include <vector>

// vectune defines each parameter that the source mentions as a macro.
#ifndef ITEMS
#define ITEMS 1
#endif

// All of a thread's loads come before its stores, so that they are in flight together.
extern "C" __global__ void saxpy(int n, float alpha, const float* __restrict__ x, float* y) {
  const long long first = static_cast<long long>(blockIdx.x) * blockDim.x * ITEMS + threadIdx.x;
  float result[ITEMS];
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) {
    const long long i = first + k * blockDim.x;
    result[k] = i < n ? alpha * x[i] + y[i] : 0;
  }
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) {
    const long long i = first + k * blockDim.x;
    if (i < n) y[i] = result[k];
  }
}

int main() {
  constexpr int n = 1000, threads = 256;
  std::vector<float> host(2 * n, 1);
  const size_t bytes = host.size() * sizeof(float);
  float* x = nullptr;
  if (cudaMalloc(&x, bytes) != cudaSuccess) return 1;
  cudaMemcpy(x, host.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<(n - 1) / (threads * ITEMS) + 1, threads>>>(n, 2, x, x + n);
  if (cudaMemcpy(host.data(), x, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("2 * 1 + 1 = %g\n", host.back());
}
