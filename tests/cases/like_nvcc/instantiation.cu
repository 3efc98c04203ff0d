#include <vector>
__global__ void twice(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}
template <class T>
class Runner {
  std::vector<T> host;
};
template class Runner<float>;
