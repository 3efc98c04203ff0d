// An f16 add that means to move 16 bytes at a time, and does not: the struct is only as aligned as
// one half. `struct alignas(16) Half8` mends it.

#include <cuda_fp16.h>

struct Half8 {
  __half lane[8];
};

// `n` counts halves.
__global__ void add(const __half* a, const __half* b, __half* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 8) {
    const Half8 x = reinterpret_cast<const Half8*>(a)[i];
    const Half8 y = reinterpret_cast<const Half8*>(b)[i];
    Half8 sum;
    for (int k = 0; k < 8; ++k) sum.lane[k] = __hadd(x.lane[k], y.lane[k]);
    reinterpret_cast<Half8*>(c)[i] = sum;
  }
  const int tail = n / 8 * 8;
  if (i < n - tail) c[tail + i] = __hadd(a[tail + i], b[tail + i]);
}
