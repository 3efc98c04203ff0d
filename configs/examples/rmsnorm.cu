// y = x / rms(x) * w along each row. A block takes a row, and a thread `Width` columns at a time.

template <int Width>
struct alignas(sizeof(float) * Width) Pack {
  float at[Width];
};

// Every thread gets the sum. The block is made of whole warps.
__device__ float block_sum(float value) {
  __shared__ float of_warp[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) sum += of_warp[warp];
  return sum;
}

template <int Width>
__global__ void rmsnorm(const float* __restrict__ x, const float* __restrict__ w, float eps,
                        float* __restrict__ y, int cols) {
  const size_t row = static_cast<size_t>(blockIdx.x) * cols;
  const auto* in = reinterpret_cast<const Pack<Width>*>(x + row);
  const auto* weights = reinterpret_cast<const Pack<Width>*>(w);
  auto* out = reinterpret_cast<Pack<Width>*>(y + row);

  float squares = 0;
  for (int i = threadIdx.x; i < cols / Width; i += blockDim.x) {
    const Pack<Width> pack = in[i];
    for (const float value : pack.at) squares += value * value;
  }
  const float scale = rsqrtf(block_sum(squares) / cols + eps);

  // The row is read again, now from the cache.
  for (int i = threadIdx.x; i < cols / Width; i += blockDim.x) {
    Pack<Width> pack = in[i];
    const Pack<Width> weight = weights[i];
    for (int k = 0; k < Width; ++k) pack.at[k] *= scale * weight.at[k];
    out[i] = pack;
  }
}
