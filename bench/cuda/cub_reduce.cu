// CUB's sum, with the interface of vectune's.

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

namespace {

// The benchmark's sizes fit an int, which gives CUB its 32-bit indexing.
int reduce(const float* x, float* out, size_t n, void* workspace, size_t& bytes,
           cudaStream_t stream) {
  return cub::DeviceReduce::Sum(workspace, bytes, x, out, static_cast<int>(n), stream);
}

}  // namespace

extern "C" {

int cub_version() { return CUB_VERSION; }

int sum_f32_workspace_bytes(size_t n) {
  size_t bytes = 0;
  reduce(nullptr, nullptr, n, nullptr, bytes, nullptr);
  return static_cast<int>(bytes);
}

int sum_f32(const float* x, float* out, size_t n, void* workspace, cudaStream_t stream) {
  size_t bytes = sum_f32_workspace_bytes(n);
  return reduce(x, out, n, workspace, bytes, stream);
}
}
