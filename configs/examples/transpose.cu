// b = the transpose of a, a square matrix.

#include <cooperative_groups.h>

// Too simple to be wrong, and slow: neighbouring threads read a whole row apart.
template <class T>
__global__ void naive(const T* a, T* b, int side) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i / side < static_cast<size_t>(side)) b[i] = a[i % side * side + i / side];
}

// A block turns one tile over in shared memory, so that it both reads and writes along rows.
template <class T, int Tile>
__global__ void transpose(const T* __restrict__ a, T* __restrict__ b, int side) {
  __shared__ T staged[Tile][Tile + 1];  // The padding spreads a column over all banks.
  const int left = blockIdx.x * Tile, top = blockIdx.y * Tile, x = threadIdx.x;

  for (int y = threadIdx.y; y < Tile; y += blockDim.y) {
    if (top + y < side && left + x < side)
      staged[y][x] = a[static_cast<size_t>(top + y) * side + left + x];
  }
  cooperative_groups::this_thread_block().sync();
  for (int y = threadIdx.y; y < Tile; y += blockDim.y) {
    if (left + y < side && top + x < side)
      b[static_cast<size_t>(left + y) * side + top + x] = staged[x][y];
  }
}
