#include "partials.cu"

__global__ void add_up(const float* partial, float* total, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += partial[i];
  *total = sum;
}
