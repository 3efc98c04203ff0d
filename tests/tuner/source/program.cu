// A program as people write them: source_test.cpp compiles its kernels under NVRTC.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <limits>
#include <vector>

#include "cuda_runtime.h"

using namespace std;
using std::cout;
namespace cg = cooperative_groups;
namespace clocks = std::chrono;

#define CHECK(call)                                 \
  do {                                              \
    if ((call) != cudaSuccess) std::cerr << "} \n"; \
  } while (0)
#define INLINE __device__ __forceinline__
#define RESTRICT __restrict__
#define DEFINE_FILL(T) \
  __global__ void fill_##T(T* a) { a[threadIdx.x] = 1; }
#define INSTANTIATE(T) template void launch<T>(T*);

static std::vector<float> host_data(100);
const string weights = R"x(a } " )" /* )x";
const vector<int> host_sizes = {1, 2};
int host_count() { return 1'000; }
const int count = host_count();
typedef FILE* HostFile;

constexpr int lanes = 32, spare = 4 * lanes;
constexpr int cdiv(int a, int b) { return (a + b - 1) / b; }
enum Mode { slow, fast = 2 };
typedef float (*Unary)(float);
static_assert(lanes == 32, "}");
__constant__ float weights_on_device[2] = {1, 2};
__device__ uint64_t total;

struct HostTimer {
  cudaEvent_t start;
  HostTimer() : start{} { cudaEventCreate(&start); }
};

template <class T, int N = 2>
struct __align__(16) Pack {
  T at[N];
  Pack() = default;
  void host_print() const { cout << at[0] << '}'; }
  friend std::ostream& operator<<(std::ostream& out, const Pack&) { return out; }
  INLINE T operator()(int i) const { return at[i]; }
};

struct OnlyInTheJob {
  std::uint32_t x, y;
};

namespace outer::inner {

INLINE float limit(float x) {
#if WIDE
  if (x < FLT_MAX) {
#else
  if (x < std::numeric_limits<float>::max()) {
#endif
    return std::min(std::sqrt(x), float(M_PI));
  }
  return x > 0 ? INFINITY : NAN;
}

template <class T, int Tile = (4 > 2)>
static __global__ void __launch_bounds__(256, 2)
    scale(const T* RESTRICT in, T out[], Pack<float, 2> const* const packs,
          unsigned int count = 1) {
  const Unary step = limit;
  const auto warp = cg::tiled_partition<lanes>(cg::this_thread_block());
  const float weights = step(packs[0](0)) * weights_on_device[fast - 1];
  const uint32_t i = cdiv(count, Tile) + cg::reduce(warp, weights, cg::plus<float>());
  out[i] = in[total];
}

}  // namespace outer::inner

DEFINE_FILL(int)

extern "C" {
__global__ void plain(__half* a, const __nv_bfloat16* b, std::size_t, long long) { *a = float(*b); }
void host_entry() { plain<<<1, 1>>>(nullptr, nullptr, 0, 0); }
}

template <class T>
void launch(T* a) {
#pragma unroll
  for (int i = 0; i < 2; ++i) outer::inner::scale<T><<<1, 32>>>(a, a, nullptr);
}
INSTANTIATE(float)

int main() try { CHECK(cudaDeviceSynchronize()); } catch (...) {
  return 1;
}
