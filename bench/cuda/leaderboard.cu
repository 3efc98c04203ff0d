// The usual GPU MODE entry: one float4 a thread, packed adds, 256 threads, write-through stores.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace {

constexpr unsigned block = 256;

template <class T, class Pack>
__global__ void add(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ c, size_t n) {
  constexpr size_t per_thread = sizeof(float4) / sizeof(T);
  const size_t first = (size_t{blockIdx.x} * block + threadIdx.x) * per_thread;
  if (first + per_thread <= n) {
    float4 x = *reinterpret_cast<const float4*>(a + first);
    const float4 y = *reinterpret_cast<const float4*>(b + first);
    Pack* sums = reinterpret_cast<Pack*>(&x);
#pragma unroll
    for (int k = 0; k < 4; ++k) sums[k] = sums[k] + reinterpret_cast<const Pack*>(&y)[k];
    __stwt(reinterpret_cast<float4*>(c + first), x);
  } else {
    for (size_t i = first; i < n; ++i) c[i] = a[i] + b[i];
  }
}

template <class T, class Pack>
int launch(const T* a, const T* b, T* c, size_t n, cudaStream_t stream) {
  constexpr size_t tile = block * sizeof(float4) / sizeof(T);
  add<T, Pack><<<(n + tile - 1) / tile, block, 0, stream>>>(a, b, c, n);
  return cudaGetLastError();
}

}  // namespace

extern "C" {

int add_f16(const __half* a, const __half* b, __half* c, size_t n, cudaStream_t stream) {
  return launch<__half, __half2>(a, b, c, n, stream);
}

int add_bf16(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, size_t n,
             cudaStream_t stream) {
  return launch<__nv_bfloat16, __nv_bfloat162>(a, b, c, n, stream);
}

int add_f32(const float* a, const float* b, float* c, size_t n, cudaStream_t stream) {
  return launch<float, float>(a, b, c, n, stream);
}
}
