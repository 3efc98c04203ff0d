// What nvcc gives device code, for exported headers that g++ compiles.

#pragma once

#include <math.h>

#include <cstring>

#include "tests/emulated/emulator.hpp"

#undef __forceinline__
#undef __launch_bounds__
#define __forceinline__ inline
#define __launch_bounds__(...)
#undef __cluster_dims__
#define __cluster_dims__(...)
#define __expf expf
#define __logf logf
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0

inline const uint3 &threadIdx = emulator::thread_index, &blockIdx = emulator::block_index;
inline const dim3 &blockDim = emulator::block_size, &gridDim = emulator::grid_size;

struct __half {
  unsigned short bits;
};
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

inline void __syncthreads() { emulator::synchronize_block(false); }
inline int __syncthreads_or(int vote) { return emulator::synchronize_block(vote); }
inline void __threadfence() {}
inline void __trap() { emulator::fail("a trap"); }
inline void __cluster_barrier_arrive() { emulator::arrive_in_cluster(); }
inline void __cluster_barrier_arrive_relaxed() { emulator::arrive_in_cluster(); }
inline void __cluster_barrier_wait() { emulator::wait_in_cluster(); }
inline void* __cluster_map_shared_rank(const void* place, unsigned rank) {
  return emulator::in_other_block(place, rank);
}
inline float rsqrt(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline int __float2int_rn(float x) { return static_cast<int>(rintf(x)); }
inline long long __double2ll_rn(double x) {
  return x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : llrint(x);
}
inline unsigned atomicAdd(unsigned* to, unsigned value) { return (*to += value) - value; }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> shift % 32;
}

inline size_t __cvta_generic_to_shared(const void* place) {
  return static_cast<const char*>(place) - emulator::shared_memory;
}

template <class T>
T __ldcg(const T* from) {
  return *from;
}

template <class T>
T __ldcs(const T* from) {
  return *from;
}

template <class T>
void __stcs(T* to, T value) {
  *to = value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  return emulator::shuffle_xor(mask, value, lanes);
}

namespace emulator {

inline std::uint64_t operand(const void* x) { return reinterpret_cast<std::uint64_t>(x); }
inline std::uint64_t operand(float x) { return __float_as_uint(x); }
template <class Integer, class = decltype(Integer{} % 2)>
std::uint64_t operand(Integer x) {
  return x;
}

template <class... Operands>
[[gnu::no_sanitize_address]] void ptx(const char* instruction, Operands... operands) {
  const std::uint64_t all[] = {operands..., 0};
  execute(instruction, all);
}

template <class Kernel, class... Arguments>
cudaError_t launch(const cudaLaunchConfig_t* config, Kernel kernel, const Arguments&... arguments) {
  const auto thread = [&] { kernel(arguments...); };
  using Thread = decltype(thread);
  return run_grid(
      *config, [](const void* context) { (*static_cast<Thread*>(context))(); }, &thread);
}

}  // namespace emulator

#define cudaLaunchKernelEx emulator::launch

// The toolkit has these overloads only under nvcc.
template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*kernel)(Parameters...)) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute which,
                                 int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), which, value);
}
