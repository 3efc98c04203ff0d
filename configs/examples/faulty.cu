// c = a + b, in two sound variants and three that a tuner has to survive.

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#if variant == 0
  c[i] = a[i] + b[i];
#elif variant == 1  // Traps.
  if (i == n / 2) __trap();
  c[i] = a[i] + b[i];
#elif variant == 2  // Is wrong, in one element.
  c[i] = a[i] + b[i] + (i == n - 1);
#elif variant == 3  // Does not compile.
  c[i] = a[i] + undeclared[i];
#else
  c[i] = __ldg(a + i) + __ldg(b + i);
#endif
}
