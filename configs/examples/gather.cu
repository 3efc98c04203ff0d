// y[i] = table[index[i]], where each is a row of `cols` numbers: an embedding lookup.

#include <cstdint>

// Too simple to be wrong: a thread for each number.
__global__ void naive(const int64_t* index, const float* table, float* y, int rows, int cols) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < static_cast<size_t>(rows) * cols) y[i] = table[index[i / cols] * cols + i % cols];
}

// The threads along x share a row, and move 16 bytes at a time. Short rows need several to a block.
__global__ void gather(const int64_t* __restrict__ index, const float* __restrict__ table,
                       float* __restrict__ y, int rows, int cols) {
  const int64_t row = static_cast<int64_t>(blockIdx.x) * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  const auto* from = reinterpret_cast<const float4*>(table + index[row] * cols);
  auto* to = reinterpret_cast<float4*>(y + row * cols);
  for (int i = threadIdx.x; i < cols / 4; i += blockDim.x) to[i] = from[i];
}
