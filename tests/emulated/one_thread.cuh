// What the checking kernels of a self-test need to run as plain C++, with one thread.

#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "tests/emulated/device.cuh"

inline void as_one_thread() {
  emulator::thread_index = emulator::block_index = {};
  emulator::block_size = emulator::grid_size = {};
}

inline void atomicAdd(double* total, double own) { *total += own; }
inline void atomicMax(unsigned long long* most, unsigned long long own) {
  *most = std::max(*most, own);
}

#define cudaMalloc(place, bytes) (*(place) = static_cast<char*>(std::malloc(bytes)), cudaSuccess)
#define cudaFree(start) std::free(start)
#define cudaMemset(...) (std::memset(__VA_ARGS__), cudaSuccess)
#define cudaMemcpy(to, from, bytes, kind) (std::memcpy(to, from, bytes), cudaSuccess)
#define cudaMemcpyFromSymbol(...) cudaSuccess
#define cudaDeviceSynchronize() cudaSuccess
#define cudaGetLastError() cudaSuccess
#define cudaGetErrorString(error) std::to_string(error).c_str()
